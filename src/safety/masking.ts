/**
 * Whether noise could hide a flow from the ear, or pass for one. Noise gives itself away by going on when nothing can
 * flow and the arm is still. If it ends with the arm's motion, it was the motors.
 */
import type { Setup } from "../messages.ts";
import { mean } from "../numbers.ts";

/**
 * How far above the quiet before Start a noise needs explaining, and for how many windows it may last. A robot's wait is
 * for the last drips and the room's echo. A person clatters and talks, and can see the stream meanwhile.
 */
const TOLERATED = { robot: { aboveDb: 12, windows: 5 }, hand: { aboveDb: 18, windows: 13 } };
/** The most that motors can explain. */
const LOUDEST_MOTORS_DB = 30;
const WINDOWS_TO_WAIT = 2;

export class Masking {
  readonly #quietDb: number[] = [];
  #allowedDb: number;
  #loudestDb = 0;
  /** Loud windows in a row with no flow, and those of them with the arm still. */
  #loudWindows = 0;
  #stillWindows = 0;

  constructor(private readonly pourer: Setup["pourer"]) {
    this.#allowedDb = TOLERATED[pourer].aboveDb;
  }

  get isSuspected(): boolean {
    return this.#loudWindows >= WINDOWS_TO_WAIT && !this.isCertain;
  }

  get isCertain(): boolean {
    return this.#stillWindows >= TOLERATED[this.pourer].windows;
  }

  learnQuiet(levelDb: number): void {
    this.#quietDb.push(levelDb);
  }

  hear(levelDb: number, { isFlowing, isArmStill }: { isFlowing: boolean; isArmStill: boolean }): void {
    const aboveDb = levelDb - mean(this.#quietDb);
    if (aboveDb > this.#allowedDb && !isFlowing) {
      this.#loudestDb = Math.max(this.#loudestDb, aboveDb);
      this.#loudWindows++;
      if (isArmStill) this.#stillWindows++;
      return;
    }
    if (this.pourer === "robot" && this.isSuspected && !isFlowing) {
      this.#allowedDb = Math.min(LOUDEST_MOTORS_DB, this.#loudestDb + 3);
    }
    this.#loudWindows = this.#stillWindows = this.#loudestDb = 0;
  }
}
