/** The kinds of pour that docs/figures.md reports. Each gives the options of one trial from that trial's own draws. */
import { mean } from "../../src/numbers.ts";
import { Random } from "../../src/random.ts";
import { SOURCE_NAMES } from "../../src/simulator/source_shapes.ts";
import { runTrial } from "../../src/trial/run.ts";
import { trial } from "./trials.ts";

const grams = (random, least = 100, most = 250) => `${random.integer(least, most)}g`;
const level = (random, least, most) => `${random.integer(least, most)}%`;
const BY_EAR = { sensors: ["mic"] };
const BY_HAND = { ...BY_EAR, pourer: "hand", hideContainer: true };

const startingFull = (random) => {
  const startFill = random.between(0, 0.85);
  return { startFill, to: `${Math.round(100 * random.between(Math.max(0.3, startFill + 0.04), 0.9))}%` };
};

export const ROWS = {
  ...Object.fromEntries(
    ["water", "milk", "soda", "rice", "oil", "syrup"].map((content) => [content, (r) => ({ to: grams(r), content })]),
  ),
  "dymo": (r) => ({ to: grams(r), scale: "dymo" }),
  "kitchen scale": (r) => ({ to: grams(r), scale: "kitchen" }),
  "5 to 30 g": (r) => ({ to: grams(r, 5, 30) }),
  "700 to 900 g": (r) => ({ to: grams(r, 700, 900), container: "any" }),
  "any source, told nothing": (r) => ({ to: grams(r), source: "random", hideSource: true }),
  ...Object.fromEntries(SOURCE_NAMES.flatMap((source) => [
    [`scale alone, ${source}, told nothing`, (r) => ({ to: grams(r), sensors: ["scale"], source, hideSource: true })],
    [
      `scale alone, ${source}, told wrongly`,
      (r) => ({ to: grams(r), sensors: ["scale"], source, misdescribe: ["source", "lags"] }),
    ],
  ])),
  ...Object.fromEntries(
    ["oil", "syrup"].map((
      content,
    ) => [`scale alone, ${content}`, (r) => ({ to: grams(r), sensors: ["scale"], content })]),
  ),
  "scale alone, a large bottle": (r) => ({
    to: grams(r, 300, 900),
    sensors: ["scale"],
    container: "any",
    source: "bottle",
    hideSource: true,
  }),
  "5 g to 1.5 kg, any container and source": (r) => ({
    to: `${Math.round(r.logBetween(5, 1500))}g`,
    container: "any",
    source: "random",
    hideSource: true,
  }),
  "unknown container": (r) => ({
    to: level(r, 30, 85),
    sensors: ["mic", "scale"],
    hideContainer: true,
    container: "any",
  }),
  "misdescribed container": (r) => ({ to: level(r, 30, 85), misdescribe: ["container"] }),
  "part full, weighed empty": startingFull,
  "part full, never weighed": (r) => ({ ...startingFull(r), hideWeight: true }),
  "empty, never weighed": (r) => ({ to: level(r, 30, 85), hideWeight: true }),
  "by ear": (r) => ({ ...BY_EAR, to: level(r, 30, 85) }),
  "by ear, to full": () => ({ ...BY_EAR, to: "full" }),
  "by ear, any source": (r) => ({ ...BY_EAR, to: level(r, 30, 85), source: "random", hideSource: true }),
  "by ear, any source, told wrongly": (r) => ({
    ...BY_EAR,
    to: level(r, 30, 85),
    source: "random",
    misdescribe: ["source", "lags"],
  }),
  "by ear, real sound": (r) => ({ ...BY_EAR, to: level(r, 30, 75), isRecorded: true }),
  "person, all sensors": (r) => ({ to: grams(r), pourer: "hand" }),
  "person, scale alone": (r) => ({ to: grams(r), pourer: "hand", sensors: ["scale"] }),
  "person by ear, to 75 %": () => ({ ...BY_HAND, to: "75%" }),
  "person by ear, to full": () => ({ ...BY_HAND, to: "full" }),
  "person by ear, real sound, to 75 %": () => ({ ...BY_HAND, to: "75%", isRecorded: true }),
  "person by ear, real sound, to full": () => ({ ...BY_HAND, to: "full", isRecorded: true }),
};

export const optionsOf = (row, seed) => ({ seed, container: "random", ...ROWS[row](new Random(seed, "target")) });

/** Runs one trial flat out. Its report gains its error, and how long each phase of it took. */
export async function measured(options) {
  const pouring = trial(options, options.isRecorded ? await options.realSounds(options.seed).recording() : undefined);
  const phasesS = { search: 0, flow: 0, taper: 0, return: 0, settling: 0 };
  let [mode, isUpright] = ["rest", true];
  const note = (message) => {
    if (message.type === "transition") mode = message.mode;
    if (message.type === "command") isUpright = message.isUpright;
    if (message.type !== "tick" || mode === "rest") return;
    const flowing = mode === "pour" ? "flow" : "taper";
    phasesS[mode === "return" ? isUpright ? "settling" : "return" : pouring.world.truth.pouredG ? flowing : "search"] +=
      0.01;
  };
  const report = await runTrial(pouring, {
    pace: "fast",
    interrupted: new AbortController().signal,
    watch: ({ messages$ }) => messages$.subscribe(note),
  });
  // A level is of the true container, whatever the core was told of it.
  const { pouredG, spilledG, startG, capacityG } = pouring.world.truth;
  const isLevel = !options.to.endsWith("g");
  const errorG = isLevel ? startG + pouredG - report.target_fill * capacityG : pouredG - spilledG - report.target_g;
  return { ...report, errorG, error: isLevel ? 100 * errorG / capacityG : errorG, unit: isLevel ? "%" : "g", phasesS };
}

export const meanError = (reports) => mean(reports.map(({ error }) => Math.abs(error)));
