/** Whether a trial's weights and sound are of the pour that happened, as far as its own signals and warnings tell. */
import type { Setup, Weight } from "../messages.ts";
import { median } from "../numbers.ts";
import { capacityG } from "../physics/target.ts";
import { WINDOW_S } from "../units.ts";
import { leastFlowDb, type Tracks } from "./trial_tracks.ts";

/** By their words, as each release has its own conditions. A camera, model or arm that fails leaves the labels true. */
const SPOILING_ALARM = /scale|weigh|microphone|clock|not to have been empty|not empty/;
/** Even a slow scale speaks more often than this. */
const LONGEST_SILENCE_S = 2.2;
/** A robot's pour tails off, and a scale's filter rounds the corner further. A stuck scale stops dead from at least this. */
const STOPS_DEAD_G_PER_S = 5;
/** Sizes from a ruler are a little off, so a container may run over at this fill. */
const BRIM_FILL = 0.96;
const MOST_REPEATS = 15;
const HEARD_S = 0.81;
const FAINTER_DB = 10;
const TILTED_BACK_DEG = 10;

function silenceOf({ weights, levels }: Tracks): string | null {
  const endS = levels.at(-1)?.endS ?? 0;
  const last = weights.find(({ atS }, i) => (weights[i + 1]?.atS ?? endS) - atS > LONGEST_SILENCE_S);
  return last ? `the scale fell silent at ${last.atS.toFixed(1)} s` : null;
}

/** Whether the last two changes of weight are both large, which only a fast scale can show. */
function stopsDead(weights: Weight[], last: number, stepG: number): boolean {
  const [first, second, third] = weights.slice(last - 2, last + 1);
  const [gainG, seconds] = [third.weightG - first.weightG, third.atS - first.atS];
  return seconds <= 0.5 && (gainG - 2 * stepG - 1) / seconds > STOPS_DEAD_G_PER_S &&
    third.weightG - second.weightG > 0.3 * gainG;
}

/** A scale lags, so the pour's sound is over before its last change of weight. Here it goes on, about as loud. */
function isHeardAfter(tracks: Tracks, atS: number, pourer: Setup["pourer"]): boolean {
  const levelsDb = (fromS: number, toS: number): number[] =>
    tracks.levels.filter(({ endS }) => endS > fromS && endS <= toS).map(({ levelDb }) => levelDb);
  const beforeDb = levelsDb(atS - 2, atS - 0.5);
  // The loudest of a person's pour may be a cue's tone, and the usual of a robot's may be its motors.
  const pourDb = pourer === "hand" ? median(beforeDb) : Math.max(...beforeDb);
  const leastDb = Math.max(leastFlowDb(tracks), pourDb - FAINTER_DB);
  return levelsDb(atS, atS + HEARD_S).filter((levelDb) => levelDb > leastDb).length >= Math.floor(HEARD_S / WINDOW_S);
}

/** What is heard from then on is the arm's return. */
function hasTiltedBack({ tilts }: Tracks, atS: number): boolean {
  const tiltsDeg = tilts.filter((tilt) => tilt.atS <= atS).map(({ tiltDeg }) => tiltDeg);
  return tiltsDeg.some((tiltDeg) => tiltDeg > tiltsDeg.at(-1)! + TILTED_BACK_DEG);
}

/** A scale whose reading wanders over several steps while nothing happens never repeats it so often. */
function hasLostItsNoise(weights: Weight[], repeats: number, stepG: number): boolean {
  const flowS = weights.find(({ weightG }) => weightG > weights[0].weightG + 2 + stepG)?.atS ?? Infinity;
  const quietG = weights.filter(({ atS }) => atS < flowS - 1.5).map(({ weightG }) => weightG);
  const turns = quietG.filter((weightG, i) => (weightG - quietG[i - 1]) * (quietG[i + 1] - weightG) < 0).length;
  return repeats >= MOST_REPEATS && turns >= 3 && Math.max(...quietG) - Math.min(...quietG) > 1.5 * stepG;
}

function freezeOf(tracks: Tracks, { scaleStepG, container, content, pourer }: Setup): string | null {
  const { weights } = tracks;
  const last = weights.findLastIndex(({ weightG }, i) => weightG !== weights[i - 1]?.weightG);
  if (last < 2 || weights.at(-1)!.atS - weights[last].atS < 0.5) return null;
  const { atS, weightG } = weights[last];
  const fill = (weightG - weights[0].weightG) / capacityG(container, content);
  // A person can stop dead too, and so does the weight of a container that runs over.
  const isFrozen = (pourer === "robot" && fill < BRIM_FILL && stopsDead(weights, last, scaleStepG)) ||
    hasLostItsNoise(weights, weights.length - last, scaleStepG);
  if (isFrozen) return `the scale seems to have frozen at ${atS.toFixed(1)} s`;
  // What runs over the rim is heard, and not weighed.
  const isFull = fill > 0.85;
  const wasRising = weights.some((earlier) =>
    earlier.atS >= atS - 2 && weightG - earlier.weightG > 2 + 1.5 * scaleStepG
  );
  return wasRising && !isFull && !hasTiltedBack(tracks, atS + HEARD_S) && isHeardAfter(tracks, atS, pourer)
    ? `the weight stops at ${atS.toFixed(1)} s and the sound goes on, so the scale froze or noise drowns the pour`
    : null;
}

/** Why it cannot be trusted, if it cannot. */
export function doubtOf(tracks: Tracks, setup: Setup): string | null {
  const alarm = tracks.alarms.find((reason) => SPOILING_ALARM.test(reason));
  return alarm ? `it reported "${alarm}"` : silenceOf(tracks) ?? freezeOf(tracks, setup);
}
