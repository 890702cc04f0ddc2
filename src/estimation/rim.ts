/** Whether a container is full, or may be once what is on its way has landed. */
import type { Reading, Setup } from "../messages.ts";
import { capacityMl } from "../physics/container.ts";
import type { NoticedFlow } from "./noticed_flow.ts";

/**
 * The level is kept below the rim by this many standard deviations, and this share of the container. A person with no
 * scale has nothing to check the ear against, and it can lag while it is sure.
 */
const MARGINS = { checked: { spreads: 2.3, fill: 0 }, unchecked: { spreads: 1.7, fill: 0.08 } };
const FULL_TO_RIM = 0.08;

export interface Fullness {
  isFull: boolean;
  /** It counts as full only for want of certainty. */
  mayBeFull: boolean;
}

export function fullnessOf(
  { container, content: { fullFill }, source, target, stopRule, pourer }: Setup,
  now: { reading: Reading | null; flow: NoticedFlow | null; stillToLandMl: number; hasScale: boolean },
): Fullness {
  const { reading, flow, hasScale } = now;
  const holdsMl = capacityMl(container);
  // The model's plain word ends the paper's tasks. Otherwise it overrules the tilt or the scale only when it is sure.
  const isTakenAtItsWord = !hasScale && (target.unit === "full" || stopRule === "paper");
  const readFill = reading?.[isTakenAtItsWord ? "fill" : "fillLow"] ?? 0;
  const fillOf = (containedMl = 0): number => (containedMl + now.stillToLandMl) / holdsMl;
  const isKnown = reading?.isFull === true || Math.max(readFill, fillOf(flow?.filter.amounts.containedMl)) >= fullFill;

  const { containedMl = 0, containedSpreadMl = 0 } = flow?.filter.cautiousAmounts ?? {};
  // A model that is confidently wrong can talk the filter down, but cannot talk down the source's own shape.
  const tiltFill = flow && source && !hasScale ? flow.byTilt.ml / holdsMl : 0;
  const margin = MARGINS[pourer === "hand" && !hasScale ? "unchecked" : "checked"];
  const isFeared = fillOf(containedMl) >= fullFill || tiltFill >= fullFill + FULL_TO_RIM / 2 ||
    fillOf(containedMl + margin.spreads * containedSpreadMl) + margin.fill >= fullFill + FULL_TO_RIM;
  return { isFull: isKnown || isFeared, mayBeFull: isFeared && !isKnown };
}
