import { readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { InputError } from "./errors.ts";

/** Replaces a file in one step, so that a crash leaves the old one or the new one and never half of either. */
export function replaceFile(path: string, data: string | Uint8Array): void {
  // Two programs may write the same file at once, as two pours that keep one model in one folder do.
  const part = `${path}.${Deno.pid}.part`;
  writeFileSync(part, data, { flush: true });
  renameSync(part, path);
}

/** A file that people write. One that is too large for that, such as a video given by mistake, is not read. */
export function readText(path: string, largestMb: number): string {
  if (statSync(path).size <= largestMb * 1e6) return new TextDecoder().decode(readFileSync(path));
  throw new InputError(`${path} is larger than ${largestMb} MB. Check that it is the right file, or shorten it.`);
}
