/** Tells a real rig's trial what the pours before it showed, and learns from it in turn. */
import { mismatchOf } from "../../models/model.ts";
import { biasFromG, canCarryBias, carriedBiasG, largestBiasG } from "../control/bias.ts";
import { asDescribed } from "../control/plan.ts";
import { messageOf } from "../errors.ts";
import { tailOf } from "../estimation/process.ts";
import type { Estimate, Message, Setup } from "../messages.ts";
import { lerp, median, round } from "../numbers.ts";
import type { FlowLaw } from "../physics/flow_law.ts";
import { targetG } from "../physics/target.ts";
import type { TrialReport } from "../recording/report.ts";
import { addCarried, type Carried, readCarried } from "../rig/bias_file.ts";
import type { Trial } from "./rig.ts";

/** A miss of more than this many of the largest bias is an accident, such as a hand on the pan. */
const ACCIDENT_BIASES = 2.5;
/** A law is kept for every so many degrees, once it rests on this much. */
const [LAW_SPACING_DEG, FITTED_G] = [3, 50];
/** After a faster flow, an error in the forecast is one of timing and not of the tail. */
const FINISHING_G_PER_S = 15;

/** How far a tail may be from the usual one for its viscosity, and how much one pour's measure of it scatters. */
const TAIL = { sigmaShare: 0.3, scatterG: 2 };

/** What a pour shows of its source and its content, from the estimates as they come. */
class SourceNotes {
  readonly laws: FlowLaw[] = [];
  wasToppedUp = false;
  /** At the first stop, and once that had settled. */
  #stopped: Estimate | null = null;
  #settled: Estimate | null = null;
  #estimate: Estimate | null = null;

  note(message: Message): void {
    if (message.type === "transition" && message.mode === "return") this.#stopped ??= this.#estimate;
    if (message.type === "transition" && message.step === "topping-up") this.wasToppedUp = true;
    if (message.type !== "estimate") return;
    const { law, pouredG, isSettled } = this.#estimate = message;
    if (this.#stopped) this.#settled ??= isSettled ? message : null;
    else if (law && pouredG > FITTED_G && !(law.onsetDeg < this.laws.at(-1)?.onsetDeg! + LAW_SPACING_DEG)) {
      this.laws.push(
        Object.fromEntries(Object.entries(law).map(([key, value]) => [key, round(value, 3)])) as unknown as FlowLaw,
      );
    }
  }

  /** How much more arrived after the stop than was forecast. Null if the stop was too abrupt to tell. */
  get unforeseenG(): number | null {
    const [stopped, settled] = [this.#stopped, this.#settled];
    if (!stopped || !settled || stopped.flowGPerS > FINISHING_G_PER_S) return null;
    return settled.pouredG - stopped.pouredG - stopped.stillToLandG;
  }
}

/** Whether a settled scale weighed a pour in which nothing went wrong. */
function isSound({ outcome, warnings, poured_g }: TrialReport, { setup, model }: Trial): boolean {
  // A caution about the model holds for every pour of the kind, and is just where a bias is likely.
  const caution = model && mismatchOf(model, asDescribed(setup));
  return ["reached", "missed"].includes(outcome) && warnings.every((warning) => warning === caution) &&
    poured_g !== null;
}

function overshootG({ poured_g, target_g }: TrialReport, setup: Setup): number | null {
  // What a container held at the start is only a guess, and the scale cannot check it.
  if (!canCarryBias(setup) || Math.abs(target_g! - targetG(setup)) > 1) return null;
  const overG = poured_g! - target_g! + carriedBiasG(setup);
  return Math.abs(overG) <= ACCIDENT_BIASES * largestBiasG(setup) ? overG : null;
}

/** Between what the viscosity suggests and what pours showed, each by its precision. */
function tailFromG(tailsG: number[], setup: Setup): number {
  const usualG = tailOf({ ...setup, learned: undefined }).tailG;
  const [priorVariance, shownVariance] = [(TAIL.sigmaShare * usualG) ** 2, TAIL.scatterG ** 2 / tailsG.length];
  return Math.max(0, round(lerp(usualG, median(tailsG), priorVariance / (priorVariance + shownVariance)), 1));
}

function informed(setup: Setup, { overshootsG, laws, tailsG }: Carried): Setup {
  return {
    ...setup,
    ...canCarryBias(setup) && { biasG: biasFromG(overshootsG, setup) },
    learned: { laws, ...tailsG.length && { tailG: tailFromG(tailsG, setup) } },
  };
}

/** Throws an `InputError` if the file at `path` is damaged. */
export function withBias(trial: Trial, path: string): Trial {
  if (trial.setup.stopRule !== "predict") return trial;
  const carried = readCarried(path, trial.setup);
  const setup = informed(trial.setup, carried);
  const notes = new SourceNotes();
  const learn = (report: TrialReport): TrialReport => {
    if (!isSound(report, trial)) return report;
    const isWeighedRobot = setup.pourer === "robot" && setup.sensors.includes("scale");
    const { tailG } = tailOf(setup);
    const unforeseenG = isWeighedRobot ? notes.unforeseenG : null;
    const tailsG = unforeseenG === null ? [] : [round(tailG + unforeseenG, 1)];
    const nextTailG = tailOf(informed(setup, { ...carried, tailsG: [...carried.tailsG, ...tailsG] })).tailG;
    // What the next pour's tail will make up for must not be made up for twice. A top-up already has.
    const overG = overshootG(report, setup);
    const overshootsG = overG === null ? [] : [round(overG - (notes.wasToppedUp ? 0 : nextTailG - tailG), 1)];
    try {
      addCarried(path, setup, { overshootsG, tailsG, laws: isWeighedRobot ? notes.laws : [] });
      return overG === null ? report : { ...report, next_bias_g: informed(setup, readCarried(path, setup)).biasG };
    } catch (error) {
      return { ...report, warnings: [...report.warnings, `its bias is not kept in ${path}: ${messageOf(error)}`] };
    }
  };
  return { ...trial, setup, note: (message) => notes.note(message), learn };
}
