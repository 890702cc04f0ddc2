/** Makes each training example anew: a retimed pour, in another size of container, room and microphone. */
import { clamp, interpolate, powerOfDb } from "../../numbers.ts";
import { headspaceMm, resized } from "../../physics/container.ts";
import type { Random } from "../../random.ts";
import { FRAMES_PER_WINDOW } from "../../signal/contrasts.ts";
import { bandCentreHz, type SpectrogramSettings } from "../../signal/spectrogram.ts";
import { Mix, type Warp } from "../augment/acoustics.ts";
import { asPoured, flow, framesIn, leadIn, type RetimedFrame, silence } from "../augment/pacing.ts";
import { type Clip, FRAME_S, FULLEST_START } from "./audio_clips.ts";

export interface AudioDataset {
  spectrogram: SpectrogramSettings;
  /** Real pours, container by container. */
  recorded: Clip[][];
  /** Real too, and of no known level. They teach only what a pour sounds like. */
  unmeasured: Clip[];
  simulated: Clip[];
  /** Simulated too, and whole: with their room and their motors. */
  robots: Clip[];
  recordedNoises: Float32Array[];
  madeUpNoises: Float32Array[];
  hiss: Float32Array;
  /** Adapting to one container needs its true pitch. */
  keepsPitch?: boolean;
}

export interface Label {
  /** The share of the window in which something flows. */
  pouring: number;
  /** The flow has moved on to another container. The rest is then not known, as the model follows only the first. */
  isNewContainer: boolean;
  /** Windows since the flow last began, after a pause. Null in the first flow. */
  resumedWindows: number | null;
  fill: number | null;
  /** Null unless it flows throughout the window. */
  fillPerS: number | null;
  headspaceMm: number | null;
  pitchHz: number | null;
}

type Sizes = Pick<Clip, "container" | "pitchTableHz">;

export interface Example extends Sizes, Pick<Clip, "shape"> {
  power: Float32Array;
  labels: Label[];
  startFill: number;
  isRobot: boolean;
}

/** One clip's part in an example. */
interface Take {
  clip: Clip;
  frames: RetimedFrame[];
  warp: Warp;
  isNewContainer?: boolean;
  /** The frame at which the flow has ended, if some other sound then takes its place. */
  clatterFrom?: number;
}

/** Each is a share of what the ones before leave. */
const SHARES = { robot: 0.15, noPour: 0.18, unmeasured: 0.06, simulated: 0.42 };
const USUAL_EMPTY_HZ = 600;
const PREFILLED_SHARE = 0.36;
/** How much of the next container is heard. By then it has been judged. */
const NEXT_CONTAINER_S = 2.4;

/** Containers with few pours come up more often than their share, but not as often as those with many. */
function pickContainer(random: Random, { recorded, simulated }: AudioDataset, isSimulated: boolean): Clip[] {
  if (isSimulated) return [random.pick(simulated)];
  let left = random.next() * recorded.reduce((sum, clips) => sum + Math.sqrt(clips.length), 0);
  return recorded.find((clips) => (left -= Math.sqrt(clips.length)) <= 0) ?? recorded[0];
}

const bandRatioOf = (spectrogram: SpectrogramSettings): number =>
  bandCentreHz(spectrogram, 1) / bandCentreHz(spectrogram, 0);

/**
 * A smaller container makes the same sound, higher, and the pitch of a narrower one rises further as it fills. So each
 * real cup stands for many, and now and then for a jug of eight times its volume.
 */
function drawWarp(random: Random, { keepsPitch, spectrogram }: AudioDataset, clip: Clip, isSimulated: boolean): Warp {
  if (keepsPitch) return { shift: 0 };
  const shift = !isSimulated && random.chance(0.1) ? random.integer(-18, 12) : random.integer(-6, 6);
  if (isSimulated || random.chance(0.5)) return { shift };
  const emptyHz = clip.pitchTableHz?.[0] ?? USUAL_EMPTY_HZ;
  const pivot = Math.log(emptyHz / bandCentreHz(spectrogram, 0)) / Math.log(bandRatioOf(spectrogram));
  return { shift, pivot, stretch: random.logBetween(0.88, 1.14) };
}

/** The container that would sound as a warped clip does. */
function warpedSizes({ clip: { container, pitchTableHz }, warp }: Take, spectrogram: SpectrogramSettings): Sizes {
  if (!container || !pitchTableHz) return { container: null, pitchTableHz: null };
  const ratio = bandRatioOf(spectrogram) ** warp.shift;
  const pitchesHz = pitchTableHz.map((hz) => ratio * hz * (hz / pitchTableHz[0]) ** ((warp.stretch ?? 1) - 1));
  // The depth sets the pitch when it is empty, and the mouth when it is full.
  return {
    container: resized(container, pitchTableHz.at(-1)! / pitchesHz.at(-1)!, 1 / ratio),
    pitchTableHz: pitchesHz,
  };
}

function drawStart(random: Random, prefilledShare: number): number {
  if (!random.chance(prefilledShare)) return 0;
  return random.chance(0.35) ? random.between(0.05, 0.5) : random.between(0.05, FULLEST_START);
}

/** The share of a clip's pour by which it has reached a fill. */
function shareAt({ fill, startFrame, endFrame }: Clip, wanted: number): number {
  return clamp((fill.findLastIndex((each) => each <= wanted) - startFrame) / (endFrame - startFrame), 0.01, 0.99);
}

/** One flow, which may start and end at any level, and at times a second: into the same container, or another. */
function pouredTakes(random: Random, dataset: AudioDataset, mostFrames: number): Take[] {
  const isSimulated = !dataset.recorded.length || (dataset.simulated.length > 0 && random.chance(SHARES.simulated));
  const clips = pickContainer(random, dataset, isSimulated);
  const clip = random.pick(clips);
  const warp = drawWarp(random, dataset, clip, isSimulated);
  const sequel = random.pick(["none", "none", "none", "none", "same", "same", "new", "new", "new"] as const);
  const from = drawStart(random, PREFILLED_SHARE);
  const isCut = sequel === "same" || random.chance(sequel === "new" ? 0.55 : 0.4);
  const to = isCut ? random.between(from + 0.08, 0.95) : 1;
  const flowing = flow(random, clip, from, to, mostFrames);
  const [startFill, lastFill] = [from ? flowing[0].fill : clip.fill[0], flowing.at(-1)!.fill];
  const waitS = random.chance(0.12) ? 0 : random.between(0, random.chance(0.93) ? 2.2 : 10);
  const before = random.chance(0.7) ? leadIn(clip, startFill) : [];
  const isFollowedByClatter = random.chance(isCut && sequel === "none" ? 0.65 : 0.2);
  const first = {
    ...isFollowedByClatter &&
      { clatterFrom: framesIn(waitS) + before.length + flowing.findLastIndex((each) => each.isPouring) + 1 },
    clip,
    warp,
    frames: [
      ...silence(framesIn(waitS), startFill),
      ...before,
      ...flowing,
      ...silence(framesIn(random.between(0.4, isFollowedByClatter ? 3.2 : 1.8)), lastFill),
    ],
  };
  if (sequel === "none") return [first];
  if (sequel === "same") {
    // A real second pour has another stream, so it may come from another recording.
    const next = random.chance(0.4) ? random.pick(clips) : clip;
    return [first, { clip: next, warp, frames: flow(random, next, shareAt(next, lastFill), 1, mostFrames) }];
  }
  // In a row of glasses the next is just like the last, and only its level tells.
  const isTwin = lastFill > 0.25 && random.chance(0.3);
  const next = random.pick(isTwin ? clips : pickContainer(random, dataset, isSimulated));
  const start = clips.includes(next) ? 0 : drawStart(random, 0.15);
  const frames = flow(random, next, start, 1, framesIn(NEXT_CONTAINER_S)).slice(0, framesIn(NEXT_CONTAINER_S));
  return [first, {
    clip: next,
    warp: isTwin ? warp : drawWarp(random, dataset, next, isSimulated),
    frames: [...random.chance(0.5) ? leadIn(next, lastFill) : [], ...frames],
    isNewContainer: true,
  }];
}

function unmeasuredTake(random: Random, clip: Clip, mostFrames: number): Take {
  const frames = [
    ...silence(framesIn(random.between(0, 2)), 0),
    ...flow(random, clip, drawStart(random, PREFILLED_SHARE), 1, mostFrames),
  ];
  return { clip, frames, warp: { shift: random.integer(-10, 10) } };
}

/** A long recording is drawn more often than a short one, so that a few are not lost among many clips. */
function pickNoise(
  random: Random,
  { recordedNoises, madeUpNoises }: AudioDataset,
  recordedShare: number,
): Float32Array {
  if (!recordedNoises.length || !random.chance(recordedShare)) return random.pick(madeUpNoises);
  const drawn = Array.from({ length: 10 }, () => random.pick(recordedNoises));
  return drawn.reduce((longest, noise) => noise.length > 2 * longest.length ? noise : longest);
}

/** The microphone's hiss, and the noises that go on all the while or come and go at any time. */
function addBackground(random: Random, dataset: AudioDataset, mix: Mix, layers: number): void {
  mix.addNoise(dataset.hiss, random.between(-70, -35), false);
  for (let layer = 0; layer < layers; layer++) {
    const start = random.chance(0.25) ? random.integer(0, mix.frames / 2) : 0;
    const end = random.chance(0.15) ? random.integer(start, mix.frames) : mix.frames;
    const levelDb = random.between(-32, random.chance(0.2) ? 4 : -6);
    mix.addNoise(pickNoise(random, dataset, 0.45), levelDb, random.chance(0.7), start, end);
  }
}

/** A kitchen's work sets in out of a quiet, just as a pour does: before the first flow, and after any. */
function addClatter(random: Random, dataset: AudioDataset, mix: Mix, { frames, clatterFrom }: Take): void {
  const add = (start: number, end: number): void =>
    mix.addNoise(pickNoise(random, dataset, 0.8), random.between(-20, 3), random.chance(0.5), start, end);
  const firstFlow = frames.findIndex(({ isPouring }) => isPouring);
  if (firstFlow < 0) return add(random.chance(0.2) ? 0 : random.integer(2, framesIn(2)), mix.frames);
  if (random.chance(0.2)) {
    add(random.chance(0.5) ? 0 : random.integer(0, firstFlow), firstFlow - random.integer(0, framesIn(1.2)));
  }
  if (clatterFrom) add(clatterFrom + (random.chance(0.6) ? 0 : random.integer(0, framesIn(1))), frames.length);
}

function labelsOf(
  takes: Take[],
  windows: number,
  { container, pitchTableHz }: Sizes,
): Label[] {
  const frames = takes.flatMap((take) => take.frames);
  const [first, second] = takes;
  const switchesAt = second?.isNewContainer
    ? first.frames.length + second.frames.findIndex((each) => each.isPouring)
    : Infinity;
  let [resumedWindows, quietWindows]: [number | null, number | null] = [null, null];
  return Array.from({ length: windows }, (_, window): Label => {
    const heard = frames.slice(window * FRAMES_PER_WINDOW, (window + 1) * FRAMES_PER_WINDOW);
    const pouringFrames = heard.filter(({ isPouring }) => isPouring).length;
    const isNewContainer = (window + 1) * FRAMES_PER_WINDOW > switchesAt;
    const fill = isNewContainer || !first.clip.isMeasured ? null : heard.at(-1)!.fill;
    const fillPerS = fill === null ? 0 : (fill - heard[0].fill) / ((FRAMES_PER_WINDOW - 1) * FRAME_S);
    if (pouringFrames) resumedWindows = quietWindows ? 0 : resumedWindows === null ? null : resumedWindows + 1;
    quietWindows = pouringFrames ? 0 : quietWindows === null ? null : quietWindows + 1;
    return {
      pouring: Math.min(1, pouringFrames / 2),
      isNewContainer,
      resumedWindows,
      fill,
      fillPerS: pouringFrames === FRAMES_PER_WINDOW && fillPerS > 0.002 ? fillPerS : null,
      headspaceMm: fill === null ? null : container && headspaceMm(container, fill),
      pitchHz: fill === null ? null : pitchTableHz && interpolate(pitchTableHz, fill * (pitchTableHz.length - 1)),
    };
  });
}

const NO_CLIP: Clip = {
  power: new Float32Array(),
  fill: new Float32Array(),
  startFrame: 0,
  endFrame: 0,
  isMeasured: true,
  container: null,
  shape: null,
  pitchTableHz: null,
};

function drawTakes(random: Random, dataset: AudioDataset, isRobot: boolean, mostFrames: number): Take[] {
  if (isRobot) {
    const clip = random.pick(dataset.robots);
    return [{ clip, frames: asPoured(random, clip), warp: { shift: random.integer(-2, 2) } }];
  }
  if (random.chance(SHARES.noPour)) {
    return [{
      clip: NO_CLIP,
      frames: silence(framesIn(random.between(3, random.chance(0.93) ? 6 : 30)), 0),
      warp: { shift: 0 },
    }];
  }
  return dataset.unmeasured.length && random.chance(SHARES.unmeasured)
    ? [unmeasuredTake(random, random.pick(dataset.unmeasured), mostFrames)]
    : pouredTakes(random, dataset, mostFrames);
}

/** An example is as long as its pour needs, and is cut off at `mostWindows`. */
export function makeExample(random: Random, dataset: AudioDataset, mostWindows: number): Example {
  const { spectrogram } = dataset;
  const isRobot = dataset.robots.length > 0 && random.chance(SHARES.robot);
  const takes = drawTakes(random, dataset, isRobot, mostWindows * FRAMES_PER_WINDOW);
  const frames = takes.flatMap((take) => take.frames);
  const windows = Math.min(mostWindows, Math.floor(frames.length / FRAMES_PER_WINDOW));
  const mix = new Mix(random, spectrogram.bands, windows * FRAMES_PER_WINDOW);
  const room = mix.response(3);
  takes.reduce((at, { clip, frames, warp }) => {
    // A second flow may have another height, strength and place.
    const gain = powerOfDb(random.between(-7, 7));
    const response = at && random.chance(0.6)
      ? mix.response(0.7).map((each, band) => gain * Math.max(0.3, each) * room[band])
      : room;
    mix.addPour(clip, frames, at, warp, response);
    return at + frames.length;
  }, 0);
  if (random.chance(0.35)) mix.reverberate();
  // One example in twenty has digital silence around its pour, as an edited file or a gated microphone does.
  // A robot's has a room of its own.
  if (!random.chance(isRobot ? 0.75 : 0.05)) addBackground(random, dataset, mix, random.pick([0, 0, 0, 1, 1, 1, 2]));
  if (!isRobot) addClatter(random, dataset, mix, takes[0]);
  for (let blurs = random.pick([0, 0, 1, 2]); blurs > 0; blurs--) mix.blur();
  if (random.chance(0.15)) mix.compress();

  const sizes = warpedSizes(takes[0], spectrogram);
  const labels = labelsOf(takes, windows, sizes);
  return { power: mix.power, labels, isRobot, startFill: frames[0].fill, shape: takes[0].clip.shape, ...sizes };
}
