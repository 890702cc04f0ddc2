/** Puts a model to held-out pours. */
import { basename } from "node:path";
import type { PaperNetwork } from "../../models/method.ts";
import type { Model } from "../../models/model.ts";
import type { Window } from "../messages.ts";
import { round } from "../numbers.ts";
import { CONTENTS } from "../physics/contents.ts";
import { withMedia } from "../training/media.ts";
import { holdsG, type LabelledPour } from "../training/pour_set.ts";
import { answersOf, askedOf, readableBy, truthOf } from "../training/tasks.ts";
import { type LabelledWindow, stepThrough } from "../training/windows.ts";
import { GRAMS_PER_OUNCE } from "../units.ts";
import type { ScoredPour } from "./result.ts";

function scored(
  question: Parameters<typeof truthOf>[0],
  pour: LabelledPour,
  windows: Omit<LabelledWindow, "taken">[],
  answers: number[],
): ScoredPour {
  return {
    name: basename(pour.path),
    isSimulated: pour.labels.origin === "simulated",
    isStraightLine: !pour.log,
    timesS: windows.map(({ endS }) => endS),
    progress: windows.map(({ endS }) => round((endS - pour.startS) / (pour.endS - pour.startS), 3)),
    truths: windows.map((window) => round(truthOf(question, window), 3)),
    answers: answers.map((answer) => round(answer, 3)),
  };
}

export function scorePaperModel(
  network: PaperNetwork,
  weights: Float32Array,
  pours: Iterable<[LabelledPour, LabelledWindow[]]>,
): ScoredPour[] {
  return [...pours].map(([pour, all]) => {
    const windows = readableBy(network, all);
    return scored(network, pour, windows, answersOf(network, weights, windows));
  });
}

/** `psnn-r` is told the container's sizes, and its fill is scored as a weight, on the same windows as any other. */
export async function scorePsnnR(model: Model, pours: LabelledPour[]): Promise<ScoredPour[]> {
  const question = { task: "weight" as const, classes: [], hasSilence: true };
  const results = [];
  for await (const [pour, media] of withMedia(pours)) {
    const run = model.open({ container: pour.container, content: CONTENTS.water });
    const steps = stepThrough(pour, media, { hear: run.hear, step: (moment) => run.step(moment as Window) });
    const windows = askedOf(question, steps);
    const answers = windows.map(({ fill }) => fill * holdsG(pour) / GRAMS_PER_OUNCE);
    results.push(scored(question, pour, windows, answers));
  }
  return results;
}
