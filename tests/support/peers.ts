import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

export const isInstalled = (program) =>
  (Deno.env.get("PATH") ?? "").split(delimiter).some((dir) => existsSync(join(dir, program)));

/** A test that needs something besides Deno. Without it the test skips and says why, except in CI, where it fails. */
export function testWith(needs, name, fn) {
  const missing = Object.keys(needs).filter((need) => !needs[need]).join(", ");
  if (!missing) return Deno.test(name, fn);
  Deno.test({
    name: `${name} (needs ${missing})`,
    ignore: !Deno.env.get("CI"),
    fn: () => Promise.reject(new Error(`${missing} is not installed`)),
  });
}

export const FFMPEG = { ffmpeg: isInstalled("ffmpeg") };

export async function ffmpeg(...args) {
  const { success, stderr } = await new Deno.Command("ffmpeg", { args: ["-v", "error", "-y", ...args] }).output();
  if (!success) throw new Error(new TextDecoder().decode(stderr));
}
