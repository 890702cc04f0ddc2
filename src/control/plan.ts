import { tailOf } from "../estimation/process.ts";
import type { Limits, Scene, Setup } from "../messages.ts";
import { type Container, cup } from "../physics/container.ts";
import type { Content } from "../physics/contents.ts";
import { capacityG, isLevel } from "../physics/target.ts";
import type { GuardLimits } from "../safety/guard.ts";
import { goalOf } from "./goal.ts";

/** What the machine knows of a pour before it begins. Amounts come with each estimate. */
export interface Plan {
  rule: Exclude<Setup["stopRule"], "tilt"> | "full";
  pourer: Setup["pourer"];
  /** No gram is known, so amounts are spoken of as shares of the capacity. */
  speaksInShares: boolean;
  mostTopUps: number;
  /** The first stop comes this much early, and a top-up gives the rest. */
  heldBackG: number;
  longestPourS: number;
}

/** Tilt alone stops as any prediction does. Only its estimate differs. */
export const ruleOf = ({ stopRule }: Setup): Plan["rule"] => stopRule === "tilt" ? "predict" : stopRule;

/** Without these, an estimate's grams rest on a stand-in for the container, and must never be shown. */
export const hasGrams = ({ isContainerKnown, sensors }: Setup): boolean =>
  isContainerKnown || sensors.includes("scale");

/** A level in a container of unknown size is no known number of grams. */
export const speaksInShares = ({ isContainerKnown, target }: Setup): boolean => !isContainerKnown && isLevel(target);

/** Until a pour has shown it, what a thick liquid drips after the stop may be this much more than is usual. */
const UNKNOWN_TAIL_SHARE = 0.75;

function heldBackG(setup: Setup): number {
  const { container, content, pourer, sensors, learned } = setup;
  if (pourer === "hand" || !sensors.includes("scale") || learned?.tailG !== undefined) return 0;
  const unknownG = UNKNOWN_TAIL_SHARE * tailOf(setup).tailG;
  const { toleranceG } = goalOf(setup, { capacityG: capacityG(container, content), isWeighed: true });
  return content.viscosityMm2PerS && unknownG > toleranceG ? unknownG : 0;
}

export function planOf(setup: Setup): Plan {
  const { target, stopRule, pourer, sensors, limits } = setup;
  return {
    rule: target.unit === "full" && stopRule !== "weigh" ? "full" : ruleOf(setup),
    pourer,
    speaksInShares: speaksInShares(setup),
    // The ear may take back a first impression that the container was part full.
    mostTopUps: pourer === "hand" ? 0 : sensors.includes("scale") ? 2 : 1,
    heldBackG: heldBackG(setup),
    longestPourS: limits.longestPourS,
  };
}

export function guardLimitsOf(setup: Setup): GuardLimits {
  const { container, content, isContainerKnown, scaleStepG, lagS } = setup;
  const holdsG = isContainerKnown ? capacityG(container, content) : Infinity;
  const { aimG, toleranceG } = goalOf({ ...setup, tolerance: undefined }, { capacityG: holdsG, isWeighed: true });
  const mostG = Math.min(holdsG, aimG) + 10 + 2 * toleranceG;
  return { mostG, capacityG: holdsG + 20, noiseG: 2 + scaleStepG, lateS: 1 + lagS.scale };
}

/** A bottle empties only well past the horizontal, and a grain that much past its slope. */
export function defaultLimits(content: Content): Limits {
  const maxTiltDeg = Math.min(150, 120 + content.reposeDeg);
  return { maxTiltDeg, forwardDegPerS: 25, returnDegPerS: 60, maxAgeS: 0.1, longestPourS: 120 };
}

/** From a cue until a person's pour has ceased. */
export const HAND_LAG_S = 0.7;

/** A level can be poured to by ear with no sizes. The arithmetic then runs on a usual cup. */
export function describedOrUsual(container: Container | null): Pick<Setup, "container" | "isContainerKnown"> {
  return { container: container ?? cup("your container", 78, 62, 100), isContainerKnown: container !== null };
}

/** What a model is opened with: it must not be told the sizes of a stand-in. */
export function asDescribed(config: Scene | Setup): Scene {
  return "isContainerKnown" in config && (!config.isContainerKnown || config.hasStandInShape)
    ? { ...config, container: null }
    : config;
}
