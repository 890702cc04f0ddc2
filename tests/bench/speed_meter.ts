/** Runs a program on one thread under GNU time, which counts its child processes too. */
import { ROOT } from "../support/cli.ts";
import { ffmpeg } from "../support/peers.ts";

const THREAD_COUNTS = ["OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "NUMBA_NUM", "TF_NUM_INTRAOP", "TF_NUM_INTEROP"];
const env = Object.fromEntries(THREAD_COUNTS.map((name) => [`${name}_THREADS`, "1"]));

export const DENO = [Deno.execPath(), "run", "-A"];
export const PSNN = [...DENO, `${ROOT}/src/cli/main.ts`];

export async function metered(line) {
  const output = await new Deno.Command("time", { args: ["-f", "%e %U %S %M", ...line], env, stdin: "null" }).output();
  const [stdout, stderr] = [output.stdout, output.stderr].map((bytes) => new TextDecoder().decode(bytes).trim());
  if (!output.success) throw new Error(`${line.join(" ")} failed:\n${stderr}`);
  const [wallS, userS, systemS, peakKb] = stderr.split("\n").at(-1).split(" ").map(Number);
  const lines = () => stdout.split("\n").map((text) => JSON.parse(text));
  return { wallS, processorS: userS + systemS, peakMb: peakKb / 1024, lines };
}

/** One pour over and over. */
export async function looped(source, lengthS, path, ...options) {
  await ffmpeg("-stream_loop", "-1", "-i", source, "-vn", "-t", `${lengthS}`, ...options, path);
  return path;
}

export const MONO_16_KHZ = ["-ac", "1", "-ar", "16000"];
export const figure = (value) => Number(value.toPrecision(3));
export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * values.length)];
