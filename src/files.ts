import { renameSync, writeFileSync } from "node:fs";

/** Replaces a file in one step, so that a crash leaves the old one or the new one and never half of either. */
export function replaceFile(path: string, data: string | Uint8Array): void {
  // Two programs may write the same file at once, as two pours that keep one model in one folder do.
  const part = `${path}.${Deno.pid}.part`;
  writeFileSync(part, data, { flush: true });
  renameSync(part, path);
}
