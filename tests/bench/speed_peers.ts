/** PSNN-A beside Python: the same network, weights, sound and recipe, on one thread each. */
import assert from "node:assert/strict";
import { mean } from "../../src/numbers.ts";
import { DENO, figure, looped, metered, MONO_16_KHZ, PSNN, quantile } from "./speed_meter.ts";

const PYTHON = Deno.env.get("PSNN_BENCH_PYTHON");
const STACKS = {
  keras: "librosa, Keras",
  onnx: "librosa, ONNX",
  "streamed-onnx": "streamed NumPy, ONNX",
  "streamed-tflite": "streamed NumPy, TFLite",
};
const WARM_UP_WINDOWS = 500;

const peer = (...args) => [PYTHON, `${import.meta.dirname}/speed_peer.py`, ...args];
const ourWindows = (model, sound) => [...DENO, `${import.meta.dirname}/speed_window.ts`, model, sound];
const spent = ({ wallS, processorS }) => ({ "wall s": figure(wallS), "processor s": figure(processorS) });

async function training({ dir, data, scratch }, model) {
  const rows = {};
  for (const backend of [[], ["--backend", "wasm"]]) {
    const out = ["--out", model, "--replace", "--json"];
    const run = await metered([...PSNN, "train", "--model", "psnn-a", ...data, ...backend, ...out]);
    const score = await metered([
      ...PSNN,
      "evaluate",
      "--model",
      model,
      ...data,
      "--out",
      `${scratch}/a.html`,
      "--json",
    ]);
    const used = run.lines()[0].backend;
    rows[`ours, ${used}`] = { ...spent(run), "test error oz": figure(score.lines()[0].mean_error_oz) };
    if (used === "wasm") break;
  }
  if (!PYTHON) return rows;
  const run = await metered(peer("train", "keras", model, dir));
  return { ...rows, [STACKS.keras]: { ...spent(run), "test error oz": figure(run.lines()[0].mean_error_oz) } };
}

/** The stacks take three turns, and each keeps its best, as another program can slow a core to half its pace. */
async function windows(lines) {
  const rows = {};
  let ours;
  for (const [name, line] of [1, 2, 3].flatMap(() => Object.entries(lines))) {
    const [{ answers, ...times }] = (await metered(line)).lines();
    ours ??= answers;
    const alike = answers.flatMap((answer, i) => answer === null || ours[i] === null ? [] : Number(answer === ours[i]));
    // Our features are rounded to half precision, which now and then tips an answer into the next class.
    assert.ok(name === "ours, psnn-r" || mean(alike) > 0.9, `${name} is not the same network`);
    const [delaysMs, processorMs] = [times.delaysMs, times.processorMs].map((all) => all.slice(WARM_UP_WINDOWS));
    const row = {
      "median delay ms": quantile(delaysMs, 0.5),
      "99 % within ms": quantile(delaysMs, 0.99),
      "processor ms": mean(processorMs),
    };
    for (const key in row) (rows[name] ??= {})[key] = figure(Math.min(row[key], rows[name][key] ?? Infinity));
  }
  return rows;
}

/** The best of three, so that no cache is cold. */
async function starts(lines) {
  const rows = {};
  for (const [name, line] of Object.entries(lines)) {
    const runs = [await metered(line), await metered(line), await metered(line)];
    const [best] = runs.sort((a, b) => a.wallS - b.wallS);
    rows[name] = { ...spent(best), "peak MB": figure(best.peakMb) };
  }
  return rows;
}

export async function timeBesidePeers(set) {
  const { paths, scratch } = set;
  const model = `${scratch}/psnn-a`;
  const peers = (sound) =>
    Object.fromEntries(
      PYTHON ? Object.keys(STACKS).map((key) => [STACKS[key], peer("windows", key, model, sound)]) : [],
    );
  if (!PYTHON) {
    console.log("PSNN_BENCH_PYTHON is not set, so only our side is timed. docs/speed.md has the install line.");
  }

  console.log("Media files to a trained PSNN-A");
  console.table(await training(set, model));

  console.log("One window: from its last 10 ms of sound to the estimate, and processor time for all of it");
  const long = await looped(paths[0], 600, `${scratch}/long.wav`, ...MONO_16_KHZ);
  console.table(
    await windows({ ours: ourWindows(model, long), ...peers(long), "ours, psnn-r": ourWindows("psnn-r", long) }),
  );

  console.log("Start, the estimate of one window, and exit");
  const short = await looped(paths[0], 0.2, `${scratch}/short.wav`, ...MONO_16_KHZ);
  // TFLite's run begins by converting the network, which a user would do only once.
  const { [STACKS["streamed-tflite"]]: _, ...ready } = peers(short);
  console.table(await starts({ ours: [...PSNN, "listen", "--model", model, short], ...ready }));
}
