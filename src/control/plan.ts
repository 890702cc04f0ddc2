import type { Limits, Setup } from "../messages.ts";
import type { Content } from "../physics/contents.ts";
import { capacityG, targetG } from "../physics/target.ts";

/** The figures that the machine's guards compare against. */
export interface Plan {
  rule: Setup["stopRule"] | "full";
  targetG: number;
  /** With this little left to pour, the pour is near its target. */
  nearG: number;
  /** A stream cannot be started and stopped for much less than twice this, so a smaller shortfall is left. */
  toleranceG: number;
  mostTopUps: number;
  longestPourS: number;
}

export function planOf(setup: Setup): Plan {
  const isHand = setup.pourer === "hand";
  return {
    rule: setup.target.unit === "full" && setup.stopRule !== "weigh" ? "full" : setup.stopRule,
    targetG: targetG(setup),
    nearG: capacityG(setup.container, setup.content) * (isHand ? 0.2 : 0.07),
    toleranceG: 3,
    mostTopUps: isHand ? 0 : 2,
    longestPourS: setup.limits.longestPourS,
  };
}

/** A source is empty a little past the horizontal, or for a grain that much past its slope. */
export function defaultLimits(content: Content): Limits {
  return { maxTiltDeg: 96 + content.reposeDeg, forwardDegPerS: 25, returnDegPerS: 60, maxAgeS: 0.1, longestPourS: 120 };
}
