import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { InputError } from "./errors.ts";

/** Where a file is written until it is whole. Two programs may write one file at once, so each has its own. */
export const partOf = (path: string): string => `${path}.${Deno.pid}.part`;

/** Replaces a file in one step, so that a crash leaves the old one or the new one and never half of either. */
export function replaceFile(path: string, data: string | Uint8Array): void {
  const part = partOf(path);
  writeFileSync(part, data, { flush: true });
  renameSync(part, path);
}

/** A file that people write. One that is too large for that, such as a video given by mistake, is not read. */
export function readText(path: string, largestMb: number): string {
  if (statSync(path).size <= largestMb * 1e6) return new TextDecoder().decode(readFileSync(path));
  throw new InputError(`${path} is larger than ${largestMb} MB. Check that it is the right file, or shorten it.`);
}
