/** Where the program finds its own files, whatever folder it runs from. */
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const SHIPPED_MODELS_DIR: string = fileURLToPath(new URL("../models", import.meta.url));

/** `tfjs-node` is a gigabyte of native code that only training wants, so it lives outside the project. */
export function nativeTensorflowDir(): string {
  return join(Deno.env.get("XDG_CACHE_HOME") ?? join(homedir(), ".cache"), "psnn", "tfjs-node");
}
