import { renameSync, writeFileSync } from "node:fs";

/** Replaces a file in one step, so that a crash leaves the old one or the new one and never half of either. */
export function replaceFile(path: string, data: string | Uint8Array): void {
  writeFileSync(`${path}.part`, data, { flush: true });
  renameSync(`${path}.part`, path);
}
