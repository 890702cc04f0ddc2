/** The models' readings as they come: whether a pour is heard, and the levels that count, each with its sigma. */
import { WIDTH, widthOf } from "../listening/interval.ts";
import { Sight } from "../listening/sight.ts";
import type { Reading, Seen, Setup } from "../messages.ts";
import { clamp, INTERVAL_SIGMAS, logOdds } from "../numbers.ts";
import type { Health } from "../safety/health.ts";
import { OnsetDetector } from "../signal/onset.ts";
import { WINDOW_S } from "../units.ts";
import type { Detection, LevelReading } from "./measurements.ts";
import { MotorNoise } from "./motor_noise.ts";
import { MODEL } from "./parameters.ts";

/** The share of starts that were not empty when the audio model was trained. */
const TRAINED_PREFILLED_CHANCE = 0.3;
/** The motors have come up to speed by then, which is an onset too. */
const MOTORS_RISING_S = 0.6;
/** A first flow goes on growing louder for this long, and a model needs this much of it. */
const [SPLASH_S, JUDGING_S] = [0.6, 0.75 * WINDOW_S];

export class ModelTrack {
  reading: Reading | null = null;
  /** How many windows in a row have sounded like a pour. */
  heardWindows = 0;
  /** The newest of each model, whether or not it counted. */
  levels: (LevelReading & { counts: boolean })[] = [];
  answeredUntilS = 0;
  readonly motors = new MotorNoise();
  readonly #sight = new Sight();
  readonly #onsets = new OnsetDetector();
  /** When the newest sudden sound set in. */
  #splashAtS = -Infinity;

  constructor(private readonly setup: Setup, private readonly health: Health, private readonly fallS: number) {}

  /** Whether the model had next to no doubt that the last window was of a pour. */
  get isSure(): boolean {
    return (this.reading?.pouring ?? 0) > 0.9;
  }

  /** Whether a first flow would be heard now. */
  isHearing(nowS: number): boolean {
    const { model, content } = this.setup;
    return this.health.works("model") && model!.inputs.includes("mic") && !content.viscosityMm2PerS &&
      nowS - this.answeredUntilS < 2 * WINDOW_S;
  }

  sound(samples: Float32Array, startedAtS: number): void {
    this.#onsets.hear(samples);
    const { onsetAtS } = this.#onsets;
    if (onsetAtS > Math.max(startedAtS + MOTORS_RISING_S, this.#splashAtS + SPLASH_S)) this.#splashAtS = onsetAtS;
  }

  /** Whether a sound has set in, of which the model has yet to hear most of a window. */
  mayHaveBegun(nowS: number): boolean {
    return this.isHearing(nowS) && this.answeredUntilS < this.#splashAtS + JUDGING_S;
  }

  /** If a sound has just set in: how long ago a flow that made it left the lip. */
  splashAgeS(nowS: number): number | undefined {
    const sinceS = nowS - this.#splashAtS;
    return this.isHearing(nowS) && sinceS < SPLASH_S ? sinceS + this.fallS + this.setup.lagS.mic : undefined;
  }

  read(given: Reading, endS: number, isToldToStop: boolean): Detection {
    const { lagS, model, content } = this.setup;
    if (given.pouring <= MODEL.heardChance) this.motors.learn();
    const isMotors = !model!.inputs.includes("camera") && this.motors.explainsWindow;
    const reading = this.reading = isMotors ? { ...given, pouring: 0 } : given;
    // A paper model judges each window alone. It often takes motors for a pour, and is as sure then as when it is right.
    const hasMemory = reading.details !== undefined;
    const detection = {
      isHeard: reading.pouring > (hasMemory ? MODEL.heardChance : 0.5),
      isSure: hasMemory && this.isSure,
      streak: this.heardWindows,
    };
    // The tone for Stop, and the hush after it, sound to a model like the last of a full pour.
    const isPlain = reading.pouring > 0.5 && !isToldToStop;
    const heard = { ...reading, fillLow: Math.max(0, reading.fillLow - (content.foamFill ?? 0)) };
    const heardAtS = endS - this.fallS - Math.max(0, ...model!.inputs.map((sensor) => lagS[sensor]));
    // A paper model misjudges far less by the picture of its very container, and far more by sound alone.
    const leastSigma = MODEL.leastSigmaFill * (hasMemory ? 1 : model!.inputs.includes("camera") ? 1 / 3 : 2);
    const counts = detection.isHeard && !isToldToStop && !this.setup.isLevelInaudible;
    this.levels = [levelOf("audio", heard, leastSigma, heardAtS, counts)];
    const seen = this.health.works("camera") && this.#sight.believed(reading.seen, isPlain);
    if (seen) this.levels.push(levelOf("vision", seen, leastSigma, endS - this.fallS - lagS.camera, true));
    this.heardWindows = detection.isHeard ? this.heardWindows + 1 : 0;
    return detection;
  }
}

/** `counts` is false for a window that is no evidence of the level. */
function levelOf(
  by: LevelReading["by"],
  level: Seen & Pick<Reading, "details">,
  leastSigmaFill: number,
  atS: number,
  counts: boolean,
): ModelTrack["levels"][number] {
  const { fillIfEmpty: ifEmpty, fillIfPrefilled: ifPrefilled, prefilled = 0 } = level.details ?? {};
  const starts = ifEmpty === undefined || ifPrefilled === undefined ? undefined : {
    ifEmpty,
    ifPrefilled,
    logRatio: logOdds(clamp(prefilled, 0.01, 0.99)) - logOdds(TRAINED_PREFILLED_CHANCE),
  };
  // By the law of total variance, what the doubt about the start adds is no part of either start's own.
  const variance = (widthOf(level) / INTERVAL_SIGMAS) ** 2;
  const betweenVariance = starts ? prefilled * (1 - prefilled) * (starts.ifPrefilled - starts.ifEmpty) ** 2 : 0;
  const sigma = Math.sqrt(Math.max(variance / 4, variance - betweenVariance));
  const sigmaFill = Math.hypot(leastSigmaFill, sigma);
  return {
    by,
    fill: level.fill,
    starts,
    sigmaFill,
    atS,
    counts: counts && (!!starts || widthOf(level) < WIDTH.clueless),
  };
}
