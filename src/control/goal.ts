/** Where a pour should end, and how near is near enough. */
import { InputError } from "../errors.ts";
import { tailOf } from "../estimation/process.ts";
import type { Estimate, Setup } from "../messages.ts";
import { capacityG, inGrams, isLevel } from "../physics/target.ts";
import { carriedBiasG } from "./bias.ts";

/** With a scale, the larger of a weight and a share of the target. */
const WEIGHED_TOLERANCE = { robot: { leastG: 5, share: 0.02 }, hand: { leastG: 20, share: 0.1 } };
export const UNWEIGHED_TOLERANCE_FILL = 0.15;
/** The least that can be hit: a stream cannot be started and stopped for less. */
const LEAST = { robotG: 5, handG: 30, unweighedFill: 0.1 };

/** A share of the tolerance, but no more than a robot with a scale can top up. Tuned. */
const SLACK = { share: 0.7, mostG: 3 };

/** A grain slides in bursts, so a robot pours it this many times less finely. */
const grainRatioOf = ({ content, pourer }: Setup): number => content.reposeDeg && pourer === "robot" ? 2 : 1;

export interface Knowledge {
  capacityG: number;
  /** A working scale measures what counts towards the target, and nothing of that is estimated. */
  isWeighed: boolean;
}

export function goalOf(
  setup: Setup,
  { capacityG, isWeighed }: Knowledge,
): Pick<Estimate, "capacityG" | "targetG" | "aimG" | "toleranceG" | "slackG"> {
  const { target, tolerance, content, pourer } = setup;
  const wantedG = inGrams(target, content, capacityG);
  const { leastG, share } = WEIGHED_TOLERANCE[pourer];
  const grainRatio = grainRatioOf(setup);
  const usualG = isWeighed ? Math.max(leastG, share * wantedG) * grainRatio : UNWEIGHED_TOLERANCE_FILL * capacityG;
  const aimG = wantedG - carriedBiasG(setup);
  const toleranceG = tolerance ? inGrams(tolerance, content, isLevel(target) ? capacityG : wantedG) : usualG;
  return {
    capacityG,
    // A bias is what the estimate gets wrong. A scale shows that in the end, and nothing else does.
    targetG: isWeighed ? wantedG : aimG,
    aimG,
    toleranceG,
    slackG: Math.min(SLACK.share * toleranceG, isWeighed && pourer === "robot" ? SLACK.mostG * grainRatio : Infinity),
  };
}

/** Throws an `InputError` for an amount that this pourer cannot hit. */
export function refuseTooLittle(setup: Setup): void {
  const { target, container, content, sensors, pourer, isContainerKnown } = setup;
  const hasScale = sensors.includes("scale");
  if (hasScale && isLevel(target) && !isContainerKnown) return;
  const holdsG = capacityG(container, content);
  const wantedG = goalOf({ ...setup, biasG: 0 }, { capacityG: holdsG, isWeighed: hasScale }).targetG;
  // A thick liquid coats the lip before any is weighed, and all of that drips afterwards.
  const filmG = content.viscosityMm2PerS ? Math.floor(tailOf({ content }).tailG) : 0;
  const weighedG = pourer === "hand" ? LEAST.handG : LEAST.robotG * grainRatioOf(setup) + filmG;
  const leastG = hasScale ? weighedG : LEAST.unweighedFill * holdsG;
  if (wantedG >= leastG - 0.05) return;
  const least = hasScale ? `${leastG} g of ${content.name}` : `${100 * LEAST.unweighedFill} % of the container`;
  throw new InputError(
    `${
      hasScale ? pourer === "hand" ? "A person" : "A robot" : "Without a scale, a pour"
    } cannot stop at less than ${least}. ` +
      `Raise the target${hasScale ? "" : ", use a smaller container, or steer by a scale"}.`,
  );
}
