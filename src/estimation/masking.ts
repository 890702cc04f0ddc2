/**
 * Whether noise could hide the first flow from the ear. If the room turns loud and it is no pour, the arm waits:
 * noise that ends when the arm is still was its own motors, and noise that goes on is too loud to pour in.
 */
import { mean } from "../numbers.ts";

/** Above the quiet before Start: what needs explaining, and the most that motors can explain. */
const SUSPECT_DB = 12;
const LOUDEST_MOTORS_DB = 30;
const WINDOWS_TO_WAIT = 2;
const WINDOWS_TO_GIVE_UP = 4;

export class Masking {
  readonly #quietDb: number[] = [];
  #allowedDb = SUSPECT_DB;
  #loudestDb = 0;
  #loudWindows = 0;
  #stillWindows = 0;

  get isSuspected(): boolean {
    return this.#loudWindows >= WINDOWS_TO_WAIT;
  }

  get isCertain(): boolean {
    return this.#stillWindows >= WINDOWS_TO_GIVE_UP;
  }

  learnQuiet(levelDb: number): void {
    this.#quietDb.push(levelDb);
  }

  /** Takes a window in which no pour was heard. */
  hear(levelDb: number, isArmStill: boolean): void {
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
