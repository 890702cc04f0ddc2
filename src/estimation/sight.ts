/** Joins what the eye saw to what the ear heard, by how sure each is. */
import type { Seen } from "../messages.ts";
import { lerp } from "../numbers.ts";

/** An interval this wide says that the level cannot be seen, and counts for nothing at all. */
const BLIND_WIDTH = 0.7;
/** Keeps a claim of certainty from counting without bound. */
const LEAST_WIDTH = 0.02;

const precisionOf = (width: number): number => 1 / Math.max(LEAST_WIDTH, width) ** 2;

/** Each end of the interval is a weighted mean too, as ear and eye can err together. */
export function withSeen<Heard extends Seen>(heard: Heard, seen: Seen | undefined): Heard {
  const sight = seen ? precisionOf(seen.fillHigh - seen.fillLow) - precisionOf(BLIND_WIDTH) : 0;
  if (!seen || !(sight > 0)) return heard;
  const share = sight / (sight + precisionOf(heard.fillHigh - heard.fillLow));
  const joined = (key: keyof Seen): number => lerp(heard[key], seen[key], share);
  const [fillLow, fillHigh] = [joined("fillLow"), joined("fillHigh")];
  // If each rules out the other, one of them is deceived, and the interval must allow for either.
  const rivals = seen.fillLow > heard.fillHigh || heard.fillLow > seen.fillHigh ? [heard.fill, seen.fill] : [];
  return {
    ...heard,
    fill: joined("fill"),
    fillLow: Math.min(fillLow, ...rivals),
    fillHigh: Math.max(fillHigh, ...rivals),
  };
}
