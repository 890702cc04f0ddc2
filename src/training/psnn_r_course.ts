/** What `psnn-r` is taught, from nothing or from where a trained one stands. */
import { EAR_SHAPES } from "../../models/ear.ts";
import { partsOf } from "../../models/psnn_r.ts";
import { decodeInTurn, wholeSound } from "../devices/decode.ts";
import { InputError } from "../errors.ts";
import { SAMPLE_RATE_HZ } from "../units.ts";
import { type Clip, levelledPower, recordedClip, robotClip, simulatedClip } from "./clips.ts";
import { earLoss } from "./ear_loss.ts";
import { eyeAttempt } from "./eye_course.ts";
import { firstWeights, type Lesson } from "./fit.ts";
import { withMedia } from "./media.ts";
import { hiss, madeUpNoise } from "./noises.ts";
import { type LabelledPour, usualContent } from "./pour_set.ts";
import { startAttempt } from "./start_course.ts";
import type { StartStock } from "./start_examples.ts";
import type { Attempt, Course } from "./study.ts";

export interface Material {
  pours: LabelledPour[];
  noisePaths: string[];
  simulatedPours: number;
  steps: number;
  seed: number;
  /** The model to adapt. */
  from?: { weights: Float32Array; heardContents: string[] };
}

/** `stepsTaken` is how far a checkpoint has come. */
export async function psnnRCourse(material: Material, stepsTaken = 0): Promise<Course> {
  const { pours, noisePaths, simulatedPours, steps, seed, from } = material;
  if (!pours.length && !simulatedPours) {
    throw new InputError("There is nothing to train on. Give --data or --simulated.");
  }
  const byContainer = new Map<string, Clip[]>(pours.map(({ labels }) => [labels.container, []]));
  const recordings: StartStock["recordings"] = [];
  for await (const [pour, { samples }] of withMedia(pours)) {
    const { container, log, startS, endS } = pour;
    if (container && !log) recordings.push({ samples, startS, endS, container });
    byContainer.get(pour.labels.container)!.push(recordedClip(pour, samples));
  }
  const recordedNoises = [];
  for (const [path, sound] of decodeInTurn(noisePaths)) {
    const samples = await wholeSound(sound);
    if (samples.length < SAMPLE_RATE_HZ) throw new InputError(`${path} is under a second long. Give a longer noise.`);
    recordedNoises.push(levelledPower(samples));
  }
  const noiseCount = Math.min(600, (from ? 40 : 8) + Math.round((pours.length + simulatedPours) / 4));
  const finishingSteps = from ? 0 : Math.ceil(steps / 8);
  // They take minutes to make, and only the ear needs them.
  const wanted = { length: stepsTaken < steps + finishingSteps ? simulatedPours : 0 };
  const stock = {
    recorded: [...byContainer.values()],
    simulated: Array.from(wanted, (_, i) => simulatedClip(seed, i)),
    robots: Array.from(wanted, (_, i) => robotClip(seed, i)),
    recordedNoises,
    madeUpNoises: Array.from({ length: noiseCount }, (_, i) => levelledPower(madeUpNoise(seed, i))),
    hiss: levelledPower(hiss(seed)),
    // One container's own pitch is the very thing to be learned.
    ...from && { mostShiftBands: 0 },
  };
  const lesson: Lesson = {
    shapes: EAR_SHAPES,
    loss: (random, weights) => earLoss(random, stock, weights),
    ...from ? { peakRate: 0.0005, weightDecay: 0 } : { peakRate: 0.003, weightDecay: 0.08 },
  };
  const parts = from && partsOf(from.weights);
  const start = (): Float32Array => parts?.ear.slice() ?? firstWeights(EAR_SHAPES, seed);
  const heard = pours.filter(({ labels }) => labels.origin !== "simulated")
    .map(({ labels }) => usualContent(labels.content) ?? labels.content);
  const heardContents = [...new Set([...from?.heardContents ?? [], ...heard])].sort();
  const network = { architecture: "psnn-r", heardContents } as const;
  // The level is learned first. Then come noises that set in just before a pour, and more stress on the content.
  const finishing: Attempt = {
    setting: "ear, finishing",
    network,
    goesOn: true,
    start: (before) => before!.slice(),
    lesson: {
      ...lesson,
      peakRate: 0.001,
      loss: (random, weights) => earLoss(random, { ...stock, arrivalShare: 0.5 }, weights, 0.035),
    },
    steps: finishingSteps,
  };
  return {
    seed,
    attempts: [{ setting: "ear", network, start, lesson, steps }, ...from ? [] : [finishing], {
      ...await eyeAttempt(pours, steps, seed, parts?.eye),
      network,
    }, { ...startAttempt({ ...stock, recordings }, steps, seed, parts?.start), network }],
  };
}
