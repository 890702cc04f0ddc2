/**
 * Every message of a trial. All are plain data. Times are seconds on the trial's clock, which starts with the quiet
 * before Start; a sample is stamped with the time it was captured, and the core takes off the rig's configured lag.
 */
import type { Advice, Level, Reading } from "./listening/types.ts";
import type { Container } from "./physics/container.ts";
import type { Content } from "./physics/contents.ts";
import type { FlowLaw } from "./physics/flow_law.ts";
import type { Source } from "./physics/source.ts";

export type { Description, Details, Level, Reading, Seen } from "./listening/types.ts";

export const SENSORS = ["mic", "camera", "scale"] as const;
export type Sensor = typeof SENSORS[number];

/**
 * `g` and `ml` are amounts added; `fill` is a final share of the volume; `full` is the paper's overflow task.
 * `typedUnit` is kg, oz or l, where the user typed that. It is only for showing.
 */
export type Target = { unit: "g" | "ml" | "fill"; value: number; typedUnit?: string } | { unit: "full" };

/** What it takes to estimate. `listen` has no more than this. */
export interface Scene {
  container: Container | null;
  content: Content;
  /** The sensors that may steer. */
  sensors: Sensor[];
  /** From an event to the stamp on its sample. */
  lagS: Record<Sensor, number>;
  /** `inputs` are the sensors that it needs. With a vision model it also reads the picture, if there is a crop. */
  model: { name: string; hash: string; inputs: Sensor[]; hasVision?: boolean; tellsOnlyFull?: boolean } | null;
  /** Where the container is in a frame, in that frame's pixels. */
  crop?: { x: number; y: number; width: number; height: number };
}

export interface Limits {
  maxTiltDeg: number;
  forwardDegPerS: number;
  returnDegPerS: number;
  /** The oldest that the controller's request or the measured tilt may be. */
  maxAgeS: number;
  longestPourS: number;
}

/** What earlier pours on this rig showed. Like all else that the core is told, it is a prior. */
export interface Learned {
  /** Of this source and content, by rising onset. */
  laws: FlowLaw[];
  /** What drips of this content after the flow. */
  tailG?: number;
}

/** All that a trial's core is told. Sizes and lags are nominal. */
export interface Setup extends Scene {
  container: Container;
  /** If not, `container` is a usual cup that only stands in for it, and grams mean nothing. See `asDescribed`. */
  isContainerKnown: boolean;
  /** Only its capacity is known, and its sizes are a usual cup's scaled to that. */
  hasStandInShape?: boolean;
  /** The model may hear this content flow, but has not learned to tell its level. */
  isLevelInaudible?: boolean;
  target: Target;
  /**
   * `tilt` predicts with no sensor. `paper` stops on reading the target. `weigh` does too, and takes no notice of Full:
   * it is for collecting overflows.
   */
  stopRule: "predict" | "tilt" | "paper" | "weigh";
  /** How far earlier pours of this kind ran over, and so how much lower this one aims. Only a real rig carries one. */
  biasG?: number;
  /** In place of the usual one. A share is of the target, or for a level of the capacity. */
  tolerance?: Exclude<Target, { unit: "full" }>;
  /** What the empty container weighs. */
  emptyG?: number;
  /** A scale that reads 0 may have been tared with the container on it. */
  mayBeTared?: boolean;
  /** The source's name in the rig file. */
  sourceName?: string;
  learned?: Learned;
  /** A person is given cues instead of tilts. Their reaction time stands in `armLagS`. */
  pourer: "robot" | "hand";
  /** Null if its sizes are unknown. */
  source: Source | null;
  /** From the source's lip down to the container's rim. */
  gapMm: number;
  armLagS: number;
  scaleStepG: number;
  limits: Limits;
}

export interface Sound {
  type: "sound";
  /** When the first sample was captured. */
  atS: number;
  samples: Float32Array;
}

export interface Frame {
  type: "frame";
  atS: number;
  width: number;
  height: number;
  /** Grey, row by row from the top. */
  pixels: Uint8Array;
}

export interface Weight {
  type: "weight";
  atS: number;
  weightG: number;
}

export interface Tilt {
  type: "tilt";
  atS: number;
  tiltDeg: number;
}

export interface DeviceStatus {
  type: "status";
  device: Sensor | "arm" | "model" | "disk";
  ok: boolean;
  detail: string;
}

/** Everything that enters the core. */
export type Input =
  | Sound
  | Frame
  | Weight
  | Tilt
  | DeviceStatus
  | { type: "reading"; window: number; reading: Reading }
  | { type: "tick" }
  | { type: "start" }
  | { type: "stop"; reason: string };

export interface Envelope {
  sequence: number;
  arrivalS: number;
  input: Input;
}

export interface Window {
  type: "window";
  index: number;
  endS: number;
  /** Samples that never came, and were heard as silence. */
  missingSamples: number;
  clippedSamples: number;
  /** Against full scale. Null for pure silence. */
  levelDb: number | null;
  /** The newest that arrived while this window was open. */
  frame: Frame | null;
  weightG: number | null;
  tiltDeg: number | null;
}

export interface Estimate extends Level {
  type: "estimate";
  atS: number;
  /** What has left the source so far. */
  pouredG: number;
  pouredSigmaG: number;
  /** What counts towards the target: for a level, what the container held at the start as well. */
  progressG: number;
  /** The container's, as described or as estimated. For a level, the next three rest on it. */
  capacityG: number;
  /** What `progressG` should end at, what it is steered to, and how far off it may end. */
  targetG: number;
  aimG: number;
  toleranceG: number;
  /** A shortfall that is not worth starting the stream again for. */
  slackG: number;
  /** How much more may be poured before a spill becomes likely. */
  roomG: number;
  flowGPerS: number;
  /** What would still leave the source if the arm were told to tilt back now. */
  stillToLandG: number;
  /** The newest reading of a steering sensor, with no filter or prediction: what the paper's rule stops on. */
  readG: number;
  tiltDeg: number;
  /** How a robot's source pours now. Null until the first flow. */
  law: FlowLaw | null;
  /** How far the arm trails its commands, and how far it is from where they should have put it. */
  arm: { lagS: number; offsetDeg: number };
  /** For a person with no scale, in place of a comparison with the target. */
  advice?: Advice;
  /** Nothing has flowed for long enough that every sensor has caught up. */
  isSettled: boolean;
  /** The stream seems to have stalled, and would start again with a surge. */
  isStalled: boolean;
  /** The chance that a robot's stream is whole, and has not been parted by surface tension. */
  wholeChance: number;
  /** The container is taken to have been empty, and neither a weight nor a level can bear that out. */
  isStartAssumed: boolean;
  /** A first flow would be heard, which is sooner than it is weighed. */
  isHearing: boolean;
  /** A sound has just set in that may be a first flow, and the model has yet to judge it. */
  mayHaveBegun: boolean;
  /** The sensors disagree, or the rim may be near, so the source should stop flowing until more is known. */
  shouldWait: boolean;
  /** It is tipped right out, or what should be leaving it reaches no sensor. */
  isSourceEmpty: boolean;
}

/** What one sensor last said on its own. `weight` is the share of its disagreement that moved the estimate. */
export interface View {
  amountG: number;
  sigmaG: number;
  weight: number;
}

export type State = "idle" | "pouring" | "near-target" | "overflow" | "returning";

/** What the machine wants of the arm. */
export type Mode = "rest" | "pour" | "finish" | "return";

export type Outcome = "reached" | "missed" | "overflow" | "source-empty" | "stopped" | "fault";

export interface Transition {
  type: "transition";
  atS: number;
  state: State;
  /** The state nested in it, if any. */
  step: string | null;
  mode: Mode;
  /** The machine's event that caused it, and the reason in plain words. */
  event: string;
  why: string;
}

export type Cue = "pour" | "slow" | "stop";

export interface Ending {
  type: "ending";
  atS: number;
  outcome: Outcome;
  reason: string | null;
  upright: boolean;
}

/** Everything that the core makes. */
export type Output =
  /** The open window's next samples, with gaps filled and repeats dropped. */
  | { type: "heard"; samples: Float32Array }
  | Window
  /** One for each window, once its reading is in. */
  | {
    type: "level";
    endS: number;
    isFull: boolean;
    /** It counts as Full only because the top of the interval is at the rim. */
    mayBeFull?: boolean;
    level: Level;
    /** `vision` is the picture's word alone, from a model that gives it apart. `model` is then the audio model's. */
    views: { model?: View; vision?: View; scale?: View };
  }
  | Estimate
  | Transition
  /** The controller's request, and what the limiter lets through to the arm. */
  | { type: "request"; tiltDeg: number }
  | { type: "command"; tiltDeg: number; isUpright: boolean }
  | { type: "cue"; cue: Cue }
  /** Something went wrong, and the pour carries on without it. */
  | { type: "warning"; reason: string }
  | { type: "fault"; reason: string }
  | Ending;

export type Message = Input | Output;
export type MessageOf<Type extends Message["type"]> = Extract<Message, { type: Type }>;
