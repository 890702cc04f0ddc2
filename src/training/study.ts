/** Takes a course to its end: every setting in turn, keeping whatever does best on the validation pours. */
import { setImmediate } from "node:timers/promises";
import { type Curve, type Network, saveModel } from "../../models/store.ts";
import { round } from "../numbers.ts";
import { Checkpoint } from "./checkpoint.ts";
import { freshProgress, type Lesson, type Progress, takeStep } from "./fit.ts";

/** One setting of a method. One with no lesson is solved by `start` alone. */
export interface Attempt {
  setting: string;
  network: Network;
  /** Given the last weights of the attempt before, if it `goesOn` from them and takes their place. */
  start(before?: Float32Array): Float32Array;
  goesOn?: boolean;
  lesson?: Lesson;
  steps: number;
}

export interface Course {
  seed: number;
  attempts: Attempt[];
  /** Without it, each attempt teaches one part of the network, and their last weights are joined in order. */
  validation?: { epochSteps: number; errorOf(attempt: Attempt, weights: Float32Array): number };
}

interface Place {
  attempt: number;
  progress: Progress | null;
  /** Over all attempts. */
  step: number;
  loss: number;
  curve: Curve;
  best: { attempt: number; epoch: number; error: number; weights: Float32Array } | null;
}

export interface Standing {
  step: number;
  steps: number;
  loss: number;
  isSaved: boolean;
}

const CHECKPOINT_EVERY_MS = 20_000;

function advance({ attempts, seed, validation }: Course, place: Place): void {
  const attempt = attempts[place.attempt];
  const progress = place.progress ??= freshProgress(attempt.start(attempt.goesOn ? place.best!.weights : undefined));
  if (attempt.lesson) {
    takeStep(attempt.lesson, progress, seed, attempt.steps, place.best?.weights);
    place.step++;
    place.loss = progress.loss;
  }
  const isLast = progress.step === attempt.steps;
  if (isLast || (validation && progress.step % validation.epochSteps === 0)) {
    const epoch = Math.ceil(progress.step / (validation?.epochSteps ?? 1));
    const error = round(validation?.errorOf(attempt, progress.weights) ?? 0, 4);
    if (validation) place.curve.push({ setting: attempt.setting, epoch, error });
    if (!place.best || error <= place.best.error) {
      const before = !validation && !attempt.goesOn && place.best?.weights;
      const weights = before ? new Float32Array([...before, ...progress.weights]) : progress.weights.slice();
      place.best = { attempt: place.attempt, epoch, error, weights };
    }
  }
  if (isLast) Object.assign(place, { attempt: place.attempt + 1, progress: null });
}

export class Study {
  readonly #checkpoint: Checkpoint<Place>;
  readonly #place: Place;

  /** `recipe` is all that decides the outcome. It picks up from a checkpoint in `dir`, if there is one. */
  constructor(private readonly dir: string, private readonly recipe: object) {
    this.#checkpoint = new Checkpoint(dir, recipe);
    this.#place = this.#checkpoint.read() ?? { attempt: 0, progress: null, step: 0, loss: 0, curve: [], best: null };
  }

  get step(): number {
    return this.#place.step;
  }

  /** Saves the model and gives what was chosen, or if interrupted saves its place and gives null. */
  async finish(
    course: Course,
    how: { backend: string; interrupted: AbortSignal; onStep?(standing: Standing): void },
  ): Promise<{ loss: number; chosen?: Curve[number] } | null> {
    const place = this.#place;
    const steps = course.attempts.reduce((sum, attempt) => sum + attempt.steps, 0);
    let savedAtMs = -Infinity;
    while (place.attempt < course.attempts.length) {
      if (how.interrupted.aborted) return this.#checkpoint.write(place), null;
      advance(course, place);
      const isSaved = performance.now() - savedAtMs >= CHECKPOINT_EVERY_MS;
      if (isSaved) {
        this.#checkpoint.write(place);
        savedAtMs = performance.now();
      }
      how.onStep?.({ step: place.step, steps, loss: place.loss, isSaved });
      // Signals are heard only between tasks.
      await setImmediate();
    }
    const { attempt, epoch, error, weights } = place.best!;
    const { network, setting } = course.attempts[attempt];
    const chosen = course.validation && { setting, epoch, error };
    const validated = chosen && { chosen, curve: place.curve };
    saveModel(this.dir, network, weights, { ...this.recipe, backend: how.backend, ...validated });
    this.#checkpoint.remove();
    return { loss: place.loss, chosen };
  }
}
