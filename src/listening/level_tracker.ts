/** One container's level by ear, and by eye where it can be seen, with no tilt to go by. */
import { clamp, lerp, logOdds } from "../numbers.ts";
import { type Container, headspaceMm } from "../physics/container.ts";
import { WINDOW_S } from "../units.ts";
import { joinedBySureness, Sight } from "./sight.ts";
import type { Level, Reading, Seen } from "./types.ts";

/** The chance of pouring that it takes to begin a pour, and to carry on one that has lasted some windows. */
const [BEGINNING, GOING_ON] = [0.65, 0.4];
const LASTING_WINDOWS = 3;
/** A pour that has only faded is followed for this long. After that, silence carries no news and the level holds. */
const FADING_WINDOWS = 5;
/** The highest of many noisy readings is too high, so each is first moved this share of the way to its lower bound. */
const RATCHET_BIAS = 0.1;
/** A sound is surely a pour while its log odds, beyond those of `BEGINNING`, add up to this: a cumulative sum test. */
const SURE_LOG_ODDS = 6;
/** A flow has ended after this many quiet windows. Above this fill it may only have faded, as all do near the rim. */
const [ENDED_WINDOWS, FADING_FILL] = [2, 0.8];
/** How much of each window's flow goes into the running one. */
const FLOW_GAIN = 0.3;

export class LevelTracker {
  /** Null until something has been poured. */
  #level: Level | null = null;
  /** With what was seen. The ear's own level is kept apart, so that an eye that sees nothing changes nothing. */
  #joinedFill = 0;
  readonly #sight = new Sight();
  /** As it stood when the sound was last surely a pour. */
  #sureLevel: Level | null = null;
  #logOdds = 0;
  #pouringWindows = 0;
  #quietWindows = 0;
  #fillPerS = 0;

  constructor(private readonly container: Container | null) {}

  hear(reading: Reading): Level & { fillPerS: number } {
    const level = this.#joined(this.#settledAfter(reading), reading.seen);
    // A paper model knows no flow, so its level's mean rise stands in.
    const fillPerS = reading.details?.fillPerS ?? level.fill / Math.max(2, WINDOW_S * this.#pouringWindows);
    if (level.pouring) this.#fillPerS = this.#fillPerS ? lerp(this.#fillPerS, fillPerS, FLOW_GAIN) : fillPerS;
    return { ...level, fillPerS: level.pouring ? this.#fillPerS : 0 };
  }

  #joined(heard: Level, seen: Seen | undefined): Level {
    // Light on a thin opaque wall passes for a level that lags, and to read low is to spill. So a picture may not
    // put the level below all that the ear allows, and one that tries counts as having seen nothing.
    const isDeceived = seen && seen.fill < heard.fillLow;
    const believed = this.#sight.believed(isDeceived ? { ...seen, fillLow: 0, fillHigh: 1 } : seen, heard.pouring);
    const level = believed ? joinedBySureness(heard, believed) : heard;
    const fill = clamp(this.#joinedFill, level.fill, level.fillHigh);
    if (this.#level) this.#joinedFill = fill;
    const { container } = this;
    // With no sizes, only the pitch can tell millimetres.
    return { ...level, fill, headspaceMm: container ? headspaceMm(container, fill) : heard.headspaceMm };
  }

  /** The end of a flow, and any clatter after it, sound like a rise. Once the flow is over, that is taken back. */
  #settledAfter(reading: Reading): Level {
    const before = this.#level;
    const level = this.#levelAfter(reading);
    const evidence = logOdds(clamp(reading.pouring, 0.001, 0.999)) - logOdds(BEGINNING);
    this.#logOdds = clamp(this.#logOdds + evidence, 0, SURE_LOG_ODDS);
    if (this.#logOdds === SURE_LOG_ODDS && before) {
      // Should this be the flow's last window, it ended halfway through on average.
      this.#sureLevel = {
        ...level,
        fill: clamp(before.fill + this.#fillPerS * WINDOW_S / 2, level.fillLow, level.fill),
      };
    }
    const sure = this.#sureLevel;
    if (!sure || this.#quietWindows < ENDED_WINDOWS || sure.fill >= Math.min(FADING_FILL, level.fill)) return level;
    this.#joinedFill = Math.min(this.#joinedFill, sure.fill);
    return this.#level = { ...sure, pouring: false, fillHigh: Math.max(sure.fillHigh, level.fillHigh) };
  }

  #levelAfter(reading: Reading): Level {
    const isUnderWay = this.#pouringWindows >= LASTING_WINDOWS && this.#quietWindows < FADING_WINDOWS;
    const pouring = reading.pouring > (isUnderWay ? GOING_ON : BEGINNING);
    if (pouring) this.#pouringWindows++;
    this.#quietWindows = pouring ? 0 : this.#quietWindows + 1;
    if (this.#level && this.#quietWindows > FADING_WINDOWS) return { ...this.#level, pouring };
    const { fillLow, fillHigh } = reading;
    // Water does not fall. So nor does the estimate, unless the model now rules out what it said before.
    const before = this.#level;
    // It rises only as far as the model is sure that this sound is a pour.
    const risen = before && lerp(before.fill, lerp(reading.fill, fillLow, RATCHET_BIAS), reading.pouring);
    const fill = before ? clamp(Math.max(before.fill, risen!), fillLow, fillHigh) : reading.fill;
    const heardMm = before && fill === before.fill
      ? Math.min(before.headspaceMm, reading.headspaceMm)
      : reading.headspaceMm;
    const level = { pouring, fill, fillLow, fillHigh, headspaceMm: heardMm };
    if (pouring || this.#level) this.#level = level;
    return level;
  }
}
