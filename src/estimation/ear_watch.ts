/** What a model's readings say of a pour's course: whether it has begun, whether it goes on, and whether it is lost. */
import type { Reading } from "../messages.ts";
import { WINDOW_S } from "../units.ts";
import { WIDTH, widthOf } from "./interval.ts";

/** Chances of pouring: one that raises a suspicion, one that counts once that has lasted, and one that counts at once. */
const [SUSPECT, FAINT, PLAIN] = [0.1, 0.25, 0.5];
const LASTING_WINDOWS = 4;
const LONGEST_SUSPICION_WINDOWS = 8;
/** Once the flow has begun, the tilt can carry the estimate for a while. */
const MOST_CLUELESS_WINDOWS = { searching: 3, flowing: 8 };

export interface Verdict {
  isPouring: boolean;
  /** Too little to begin a flow, and enough to show that one goes on. */
  isFaintlyPouring: boolean;
  /** A faint pour is suspected for this long before it is believed. */
  suspectedS: number;
}

export class EarWatch {
  #suspectWindows = 0;
  #hasKnownLevel = false;
  #cluelessWindows = 0;

  judge(reading: Reading, canFlow: boolean): Verdict {
    const [isFaintlyPouring, isPlain] = [reading.pouring > FAINT, reading.pouring > PLAIN];
    const verdict = {
      isPouring: isPlain || (isFaintlyPouring && this.#suspectWindows >= LASTING_WINDOWS),
      isFaintlyPouring,
      suspectedS: WINDOW_S * Math.min(LONGEST_SUSPICION_WINDOWS, this.#suspectWindows),
    };
    this.#suspectWindows = reading.pouring > SUSPECT && canFlow ? this.#suspectWindows + 1 : 0;
    const isClueless = widthOf(reading) >= WIDTH.clueless;
    this.#hasKnownLevel ||= !isClueless;
    this.#cluelessWindows = this.#hasKnownLevel && isClueless && !isPlain ? this.#cluelessWindows + 1 : 0;
    return verdict;
  }

  /** A model must keep some idea of the level, if it ever had one. */
  isLost(hasFlowBegun: boolean): boolean {
    return this.#cluelessWindows > MOST_CLUELESS_WINDOWS[hasFlowBegun ? "flowing" : "searching"];
  }
}
