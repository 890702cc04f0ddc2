/** What `psnn-r`'s eye is taught, once its ear has been. */
import { EYE_SHAPES } from "../../models/eye.ts";
import { Random } from "../random.ts";
import { eyeLoss } from "./eye_loss.ts";
import { canTeachEye, type Film, miscropped, recordedFilm, simulatedFilm } from "./films.ts";
import { firstWeights, type Lesson } from "./fit.ts";
import { picturesOf } from "./media.ts";
import type { LabelledPour } from "./pour_set.ts";
import type { Attempt } from "./study.ts";

const MOST_STEPS = 8000;
const MOST_SIMULATED = 1500;

/** `from` is the eye to adapt. With no pictures to adapt it to, it is kept as it is. */
export async function eyeAttempt(
  pours: LabelledPour[],
  earSteps: number,
  seed: number,
  from?: Float32Array,
): Promise<Omit<Attempt, "network">> {
  const byContainer = new Map<string, Film[]>();
  const wronglyCropped: Film[] = [];
  const random = new Random(seed, "wrong crops");
  for (const pour of pours.filter(canTeachEye)) {
    const film = recordedFilm(pour, await picturesOf(pour));
    if (!film) continue;
    byContainer.getOrInsert(pour.labels.container, []).push(film);
    const wrong = miscropped(random, pour);
    if (wrong) wronglyCropped.push(recordedFilm(wrong, await picturesOf(wrong))!);
  }
  const start = (): Float32Array => from?.slice() ?? firstWeights(EYE_SHAPES, seed);
  if (from && !byContainer.size) return { setting: "eye", start, steps: 0 };
  const steps = Math.min(MOST_STEPS, Math.ceil(earSteps / 2));
  const stock = {
    recorded: [...byContainer.values()],
    miscropped: wronglyCropped,
    // Always some, or an eye that met one container would forget what the other kind looks like.
    simulated: Array.from({ length: Math.min(MOST_SIMULATED, 2 * steps) }, (_, i) => simulatedFilm(seed, i)),
  };
  const lesson: Lesson = {
    shapes: EYE_SHAPES,
    loss: (random, weights) => eyeLoss(random, stock, weights),
    ...from ? { peakRate: 0.0005, weightDecay: 0 } : { peakRate: 0.003, weightDecay: 0.05 },
  };
  return { setting: "eye", start, lesson, steps };
}
