/** When to tell a person who pours into one container to slow down, and to stop. */
import { lerp } from "../numbers.ts";
import type { Content } from "../physics/contents.ts";
import { WINDOW_S } from "../units.ts";
import type { Advice, Level, StopReason } from "./types.ts";

/** From a word until a person's pour has ceased. */
const REACTION_S = 0.7;
/** A person takes a second to slow, and must have begun before they are told to stop. */
const SLOWING_FILL = 0.35;
/** One window may be a mishearing; each further one costs 0.2 s of flow. */
const LEAST_WINDOWS = 2;
/**
 * The resonance fades near the rim, and a level by ear may stall while the pour goes on. So the level is also carried on
 * at this share of the flow, and is drawn back to the ear's by this gain a window.
 */
const MOMENTUM = { flowShare: 0.8, gain: 0.15 };
/** A pour that is only faintly heard may well go on. For this long after it was last heard, it is taken to. */
const COASTING = { windows: 12, leastChance: 0.1 };
/** A person is aimed this far below the level that counts as full, as their reaction varies. */
const FULL_MARGIN = 0.05;
/** The top of the interval may not get past this, which is the rim and the little that a surface stands above it. */
const HIGHEST_FILL = 1.02;
/** A stop for the interval's sake is said to be short if it is expected to end this far below its aim. */
const SHORT_FILL = 0.1;
const SUSPECTED_PREFILL = 0.3;

export const STOP_REASONS: Record<StopReason, string> = {
  target: "the target is reached",
  full: "the container is full",
  unsure: "stopped short, as the level is too unsure to keep below the rim; quieten the room, or use a scale",
  "maybe-prefilled": "stopped short, as the container may have been nearly full at the start; look, and pour on if not",
};

export interface Pouring extends Level {
  fillPerS: number;
  /** The model's chance of pouring. */
  chance: number;
  /** The chance that the container was not empty. */
  prefilled: number;
  /** An overflow model's answer. */
  isFull?: boolean;
}

export class StopRule {
  readonly #aimFill: number;
  readonly #reasonAtAim: StopReason;
  readonly #reasonAtRim: StopReason;
  #advice: Advice = { cue: "pour", reason: null };
  #pouringWindows = 0;
  #fullWindows = 0;
  #carriedFill = 0;
  #fillPerS = 0;
  #unheardWindows = 0;

  constructor(targetFill: number, { fullFill }: Pick<Content, "fullFill">) {
    this.#aimFill = Math.min(targetFill, fullFill - FULL_MARGIN);
    this.#reasonAtAim = targetFill <= fullFill ? "target" : "full";
    this.#reasonAtRim = targetFill === fullFill ? "target" : "full";
  }

  /** Advice only ever goes forward, from `pour` to `stop`. */
  next(now: Pouring): Advice {
    if (this.#advice.reason) return this.#advice;
    if (!now.pouring) return this.#coast(now.chance);
    [this.#fillPerS, this.#unheardWindows] = [now.fillPerS, 0];
    const carried = Math.min(now.fillHigh, this.#carriedFill + MOMENTUM.flowShare * WINDOW_S * now.fillPerS);
    this.#carriedFill = Math.max(now.fill, lerp(carried, now.fill, MOMENTUM.gain));
    this.#fullWindows = now.isFull ? this.#fullWindows + 1 : 0;
    if (++this.#pouringWindows < LEAST_WINDOWS) return this.#advice;
    const endFill = this.#carriedFill + REACTION_S * now.fillPerS;
    const reason = this.#reasonToStop(now, endFill);
    const isNear = endFill >= Math.max(this.#aimFill - SLOWING_FILL, this.#aimFill / 2);
    if (reason || isNear) this.#advice = { cue: reason ? "stop" : "slow", reason };
    return this.#advice;
  }

  #coast(chance: number): Advice {
    const mayGoOn = ++this.#unheardWindows <= COASTING.windows && chance > COASTING.leastChance;
    if (!mayGoOn || this.#pouringWindows < LEAST_WINDOWS) return this.#advice;
    this.#carriedFill += MOMENTUM.flowShare * WINDOW_S * this.#fillPerS;
    if (this.#carriedFill + REACTION_S * this.#fillPerS >= this.#aimFill) {
      this.#advice = { cue: "stop", reason: "unsure" };
    }
    return this.#advice;
  }

  /** `endFill` is where the level is expected to end if the word to stop is given now. */
  #reasonToStop({ fillHigh, fillPerS, prefilled, isFull }: Pouring, endFill: number): StopReason | null {
    // An overflow model knows no level.
    if (isFull !== undefined) return this.#fullWindows >= LEAST_WINDOWS ? this.#reasonAtRim : null;
    if (endFill >= this.#aimFill) return this.#reasonAtAim;
    if (fillHigh + REACTION_S * fillPerS < HIGHEST_FILL) return null;
    if (endFill >= this.#aimFill - SHORT_FILL) return this.#reasonAtAim;
    return prefilled > SUSPECTED_PREFILL ? "maybe-prefilled" : "unsure";
  }
}
