/** Retimes a steady pour into one that a person or a controller might make. */
import { clamp, interpolate } from "../../numbers.ts";
import { Drift, type Random } from "../../random.ts";
import { STILL_S } from "../../simulator/robot_pour.ts";
import { type Clip, FRAME_S } from "../psnn_r/audio_clips.ts";

/** One frame of a retimed pour. */
export interface RetimedFrame {
  /** The clip's frame that plays; null for silence. */
  frame: number | null;
  gain: number;
  fill: number;
  isPouring: boolean;
}

export const framesIn = (seconds: number): number => Math.round(seconds / FRAME_S);

export const silence = (frames: number, fill: number): RetimedFrame[] =>
  new Array(frames).fill({ frame: null, gain: 0, fill, isPouring: false });

/** A pace for each frame, as a ratio to the clip's own, with 0 for a pause: steady, wandering as a hand's, or in steps. */
function paces(random: Random): () => number {
  const overall = random.logBetween(0.55, random.chance(0.2) ? 2.6 : 1.6);
  if (random.chance(0.45)) return () => overall;
  if (random.chance(0.3)) {
    const [wander, unevenness] = [new Drift(random, random.between(0.8, 3)), random.between(0.1, 0.45)];
    return () => overall * Math.exp(unevenness * wander.step(FRAME_S));
  }
  const isRobot = random.chance(0.25);
  let pace = 0;
  let leftS = 0;
  return () => {
    if ((leftS -= FRAME_S) > 0) return pace;
    pace = pace && random.chance(0.15) ? 0 : isRobot ? random.logBetween(0.12, 1.2) : random.logBetween(0.33, 1.8);
    leftS = random.between(0.7, pace ? 3.2 : 2);
    return pace;
  };
}

/** What a recording holds before its pour is a real room, and real handling of the source. */
export function leadIn({ startFrame }: Clip, fill: number): RetimedFrame[] {
  const frames = Math.min(startFrame, framesIn(4));
  return Array.from(
    { length: frames },
    (_, i) => ({ frame: startFrame - frames + i, gain: 1, fill, isPouring: false }),
  );
}

/** The last drops, each one frame of the pour at the level that it reached. */
function drips(random: Random, clip: Clip, at: number): RetimedFrame[] {
  const fill = interpolate(clip.fill, at);
  return Array.from({ length: random.integer(0, 5) }).flatMap(() => [
    ...silence(random.integer(1, 9), fill),
    { frame: nearFrame(random, clip, at, 3), gain: random.logBetween(0.01, 0.5), fill, isPouring: false },
  ]);
}

function nearFrame(random: Random, { startFrame, fill }: Clip, at: number, jitter: number): number {
  return clamp(Math.round(at + jitter * random.between(-1, 1)), startFrame, fill.length - 1);
}

/**
 * The flow from one share of the clip's pour to another, cut off at `mostFrames`. One that starts or ends part way may
 * swell at first, and taper and drip at last, as a real one does at any level.
 */
export function flow(
  random: Random,
  clip: Clip,
  fromShare: number,
  toShare: number,
  mostFrames: number,
): RetimedFrame[] {
  const { startFrame, endFrame } = clip;
  const [from, to] = [fromShare, toShare].map((share) => startFrame + share * (endFrame - startFrame));
  const nextPace = paces(random);
  const loudnessByPace = random.between(0.3, 1.2);
  const swellFrames = random.chance(fromShare ? 0.5 : 0.15) ? random.between(2, 14) : 1;
  const taperFrames = toShare < 1 && random.chance(0.55) ? random.logBetween(3, 40) : 0;
  const taperDb = random.between(0, 18);
  const frames: RetimedFrame[] = [];
  let at = from;
  for (let tapered = 0; (at < to || tapered < taperFrames) && at < endFrame && frames.length < mostFrames;) {
    const faded = at < to ? 0 : tapered++ / taperFrames;
    const pace = nextPace() * Math.min(1, (frames.length + 1) / swellFrames) * (1 - 0.9 * faded);
    at += pace;
    // Without the jitter a slow pour would repeat its frames, which no real one does.
    const frame = pace ? nearFrame(random, clip, at, pace < 0.9 ? 1.2 / Math.sqrt(pace) : 0) : null;
    const gain = pace ** loudnessByPace * 10 ** (-faded * taperDb / 10);
    frames.push({ frame, gain, fill: interpolate(clip.fill, at), isPouring: pace > 0 });
  }
  if (at < endFrame) return taperFrames ? [...frames, ...drips(random, clip, at)] : frames;
  const lastFrame = Math.min(clip.fill.length - 1, endFrame + framesIn(3));
  for (let frame = endFrame + 1; frame <= lastFrame; frame++) {
    frames.push({ frame, gain: 1, fill: clip.fill[endFrame], isPouring: false });
  }
  return frames;
}

/** A robot's pour has its own pace. Its arm may wait a while first, in the room as it was at the start. */
export function asPoured(random: Random, { fill }: Clip): RetimedFrame[] {
  const waitFrames = random.chance(0.1) ? framesIn(random.between(0, 8)) : 0;
  // The first frames began before the sound did.
  const skipped = random.integer(2, 6);
  return Array.from({ length: waitFrames + fill.length - skipped }, (_, i) => {
    const frame = i < waitFrames ? random.integer(2, framesIn(STILL_S) - 1) : i - waitFrames + skipped;
    return { frame, gain: 1, fill: fill[frame], isPouring: fill[frame] > fill[frame - 1] };
  });
}
