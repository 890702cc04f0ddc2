/**
 * Whether noise could hide the first flow from the ear. If the room turns loud and it is no pour, the arm waits:
 * noise that ends when the arm is still was its own motors, and noise that goes on is too loud to pour in. Noise can
 * also pass for the first flow, and gives itself away by going on as loudly when the flow should have ceased.
 */
import { mean } from "../numbers.ts";

/** Above the quiet before Start: what needs explaining, and the most that motors can explain. */
const SUSPECT_DB = 12;
const LOUDEST_MOTORS_DB = 30;
const WINDOWS_TO_WAIT = 2;
const WINDOWS_TO_GIVE_UP = 4;
/** The first flow's loudness is the mean of this many windows. A pour's sound falls by this much when it ends. */
const [ONSET_WINDOWS, FALLEN_DB] = [3, 7];
/** Long enough for an arm that is late, and for the room's echo. */
const MOST_LINGERING_WINDOWS = 7;

export class Masking {
  readonly #quietDb: number[] = [];
  #allowedDb = SUSPECT_DB;
  #loudestDb = 0;
  #loudWindows = 0;
  #stillWindows = 0;
  #onsetDb: number[] = [];
  #isAsLoudAsOnset = false;
  #lingeringWindows = 0;

  get isSuspected(): boolean {
    return this.#loudWindows >= WINDOWS_TO_WAIT;
  }

  get isCertain(): boolean {
    return this.#stillWindows >= WINDOWS_TO_GIVE_UP || this.#lingeringWindows > MOST_LINGERING_WINDOWS;
  }

  /** What was taken for the first flow can still be heard. */
  get lingers(): boolean {
    return this.#isAsLoudAsOnset;
  }

  learnQuiet(levelDb: number): void {
    this.#quietDb.push(levelDb);
  }

  /** Takes each window from the first flow on. */
  hearFlow(levelDb: number, shouldHaveCeased: boolean): void {
    if (this.#onsetDb.length < ONSET_WINDOWS) this.#onsetDb.push(levelDb);
    this.#isAsLoudAsOnset = levelDb > Math.max(mean(this.#onsetDb) - FALLEN_DB, mean(this.#quietDb) + SUSPECT_DB);
    this.#lingeringWindows = shouldHaveCeased && this.#isAsLoudAsOnset ? this.#lingeringWindows + 1 : 0;
  }

  /** Takes a window before the first flow. */
  hear(levelDb: number, isArmStill: boolean): void {
    this.#onsetDb = [];
    this.#isAsLoudAsOnset = false;
    const aboveDb = levelDb - mean(this.#quietDb);
    if (aboveDb > this.#allowedDb) {
      this.#loudestDb = Math.max(this.#loudestDb, aboveDb);
      this.#loudWindows++;
      if (isArmStill) this.#stillWindows++;
      return;
    }
    if (this.isSuspected) this.#allowedDb = Math.min(LOUDEST_MOTORS_DB, this.#loudestDb + 3);
    this.#loudWindows = this.#stillWindows = this.#loudestDb = 0;
  }
}
