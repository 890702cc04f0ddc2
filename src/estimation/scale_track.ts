/** A scale's readings as they come: what it showed before the pour, what has been added, and whether it is at rest. */
import type { Setup } from "../messages.ts";
import type { Condition } from "../safety/conditions.ts";
import { isSteady, Tare } from "../signal/weighing.ts";
import type { Weighing } from "./measurements.ts";
import { SCALE } from "./parameters.ts";

const REST_S = 0.5;

export class ScaleTrack {
  addedG = 0;
  /** When it last showed clearly more than ever before. */
  roseAtS = 0;
  readonly sigmaG: number;
  readonly #tare: Tare;
  #last = { weightG: NaN, atS: 0 };
  #highestG = 0;
  /** Since the start, or since the last knock had died away. */
  #peakG = 0;
  /** The weight rose and fell back to nothing, so it was a knock. That holds until it rises again. */
  hasFallenBack = false;

  constructor(private readonly setup: Setup) {
    this.#tare = new Tare(setup.scaleStepG);
    this.sigmaG = Math.hypot(SCALE.noiseG, setup.scaleStepG / Math.sqrt(12));
  }

  get isTared(): boolean {
    return this.#tare.tareG !== null;
  }

  get isAtRest(): boolean {
    return this.#last.atS - this.roseAtS >= REST_S;
  }

  /** What the container holds before the pour, by its known empty weight. Null if the scale cannot tell. */
  get startG(): number | null {
    const { emptyG, mayBeTared } = this.setup;
    const { tareG } = this.#tare;
    if (emptyG === undefined || tareG === null) return null;
    if (this.#shows(emptyG)) return 0;
    // After a tare by hand, a reading is of whatever has changed since.
    return tareG > emptyG && !(mayBeTared && this.#shows(0)) ? tareG - emptyG : null;
  }

  /** Takes a reading from before the pour, and gives what is wrong with it. */
  tare(weightG: number, atS: number): Condition | null {
    const { emptyG, mayBeTared } = this.setup;
    this.#last = { weightG, atS };
    // A container that was still being set down would be counted as poured.
    if (!this.#tare.add(weightG)) return "scale-disturbed";
    if (emptyG === undefined || this.#shows(emptyG)) return null;
    return (this.#shows(0) ? !mayBeTared : this.#shows(-emptyG)) ? "container-missing" : null;
  }

  read(weightG: number, atS: number): Weighing {
    const isRepeat = weightG === this.#last.weightG;
    this.addedG = weightG - this.#tare.tareG!;
    this.#noteFallingBack(this.addedG, weightG - this.#last.weightG);
    this.#last = { weightG, atS };
    if (this.addedG > this.#highestG + 2 * SCALE.noiseG) [this.#highestG, this.roseAtS] = [this.addedG, atS];
    // After a knock, the highest is one that the pour has yet to reach.
    if (this.addedG < this.#highestG && !isSteady([this.addedG, this.#highestG], this.setup.scaleStepG)) {
      this.#highestG = this.addedG;
    }
    // A display that holds back small changes may never show the last of the fall.
    const addedG = this.hasFallenBack ? Math.min(0, this.addedG) : this.addedG;
    return { addedG, atS, stepG: this.setup.scaleStepG, isRepeat };
  }

  #noteFallingBack(addedG: number, changeG: number): void {
    const [noiseG, heldG] = [2 * SCALE.noiseG + this.setup.scaleStepG, 3 * SCALE.holdG];
    if (changeG > 0 && addedG > noiseG / 2) this.hasFallenBack = false;
    // A weight that only passes through nothing is of a container that is being lifted.
    const restsAtNothing = Math.abs(addedG) <= heldG && Math.abs(changeG) <= heldG;
    if (restsAtNothing && this.#peakG > 2 * Math.max(addedG, noiseG) && this.#peakG - addedG >= 2 * noiseG) {
      this.hasFallenBack = true;
    }
    this.#peakG = this.hasFallenBack ? 0 : Math.max(this.#peakG, addedG);
  }

  #shows(weightG: number): boolean {
    return isSteady([this.#tare.tareG!, weightG], this.setup.scaleStepG);
  }
}
