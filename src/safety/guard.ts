/** The last word on the amount. It reads only raw signals, knows nothing of models, and no filter can reset it. */
import type { Condition } from "./conditions.ts";

export interface GuardLimits {
  /** The target or the capacity, whichever is less, with a margin. */
  mostG: number;
  /** With a margin. Infinite if unknown. */
  capacityG: number;
  /** More than noise and rounding can add. */
  noiseG: number;
  /** From a change of weight to the reading that shows it, at worst. */
  lateS: number;
}

/** A knock has died away by then. */
const KNOCK_S = 1;
/** A stream that shakes a full container moves the weight by less. */
const KNOCK_G = 20;
/** What may land from this long after a stop. */
const AFTER_STOP = { graceS: 2.5, mostG: 25 };
/** How long a flow that has begun may go unconfirmed, and how much further the source may tilt meanwhile. */
const UNCONFIRMED = { mostS: 6, mostDeg: 25 };
/** A pour has gone on for this long by the time that it is plainly heard. */
const HEARING_S = 0.5;
/** Nothing leaves a source that has come back this far. */
const TILTED_BACK_DEG = 5;

export class Guard {
  #weightG = 0;
  #tiltDeg = 0;
  #furthestDeg = 0;
  /** The last times at which the weight was within its limit, and at which nothing could flow. */
  #withinLimitAtS = 0;
  #tiltedBackAtS = 0;
  #stop: { atS: number; weightG: number } | null = null;
  /** How long a pour has been heard with nothing more weighed. */
  #onlyHeardS = 0;
  #isUnweighed = false;
  /** The last sign of a flow, with the furthest tilt and the weight then, and the flow that the scale showed. */
  #confirmed: { atS: number; furthestDeg: number; weightG: number; gPerS: number } | null = null;

  constructor(private readonly limits: GuardLimits) {}

  /** The pourer is told to stop. */
  stop(atS: number): void {
    this.#stop ??= { atS, weightG: this.#weightG };
  }

  resume(): void {
    this.#stop = null;
  }

  tilt(tiltDeg: number): void {
    this.#tiltDeg = tiltDeg;
    this.#furthestDeg = Math.max(this.#furthestDeg, tiltDeg);
  }

  /** A pour is heard, and there is no scale to confirm it. */
  hear(atS: number): void {
    this.#confirmed = { atS, furthestDeg: this.#furthestDeg, weightG: this.#weightG, gPerS: 0 };
  }

  /** A pour is heard, and the scale should show it. */
  expectWeight(heardS: number): void {
    // The last drips, and the motors of a return, still sound like a pour.
    if (this.#furthestDeg - this.#tiltDeg < 3 * TILTED_BACK_DEG) this.#onlyHeardS += heardS;
  }

  weigh(weightG: number, atS: number): void {
    const { mostG, noiseG, lateS } = this.limits;
    const [last, stop] = [this.#confirmed, this.#stop];
    this.#weightG = weightG;
    if (weightG <= mostG) this.#withinLimitAtS = atS;
    if (stop && atS - stop.atS <= AFTER_STOP.graceS + lateS) stop.weightG = weightG;
    // A weight that falls back to nothing was a knock, and no flow has begun.
    if (weightG <= noiseG) this.#confirmed = null;
    else if (!last || weightG > last.weightG + noiseG || weightG < last.weightG - KNOCK_G) {
      const gPerS = last ? (weightG - last.weightG) / (atS - last.atS) : 0;
      this.#confirmed = { atS, furthestDeg: this.#furthestDeg, weightG, gPerS };
    }
    const hasRisen = weightG > (this.#confirmed?.weightG ?? 0) + noiseG / 2;
    if (hasRisen || this.#confirmed !== last || weightG < -KNOCK_G) this.#onlyHeardS = 0;
    // A flow that has ended is heard for a moment longer.
    this.#isUnweighed = this.#onlyHeardS > lateS + (this.#confirmed ? HEARING_S : -HEARING_S);
  }

  /** Why the pour must end now, if it must. */
  check(nowS: number): Condition | null {
    const { mostG, capacityG, lateS } = this.limits;
    if (this.#stop) return this.#weightG - this.#stop.weightG > AFTER_STOP.mostG ? "still-arriving" : null;
    if (this.#weightG > mostG && nowS - this.#withinLimitAtS > KNOCK_S) return "too-much";
    if (!this.#confirmed) return this.#isUnweighed ? "not-weighed" : null;
    if (this.#isUnweighed) return "not-arriving";
    const { atS, furthestDeg, gPerS } = this.#confirmed;
    const furtherDeg = this.#tiltDeg - furthestDeg;
    if (furtherDeg < -TILTED_BACK_DEG) this.#tiltedBackAtS = nowS;
    const unconfirmedS = nowS - Math.max(atS, this.#tiltedBackAtS);
    const mayRunOver = unconfirmedS > lateS && this.#weightG + gPerS * unconfirmedS > capacityG;
    return mayRunOver || unconfirmedS > UNCONFIRMED.mostS || furtherDeg > UNCONFIRMED.mostDeg ? "unconfirmed" : null;
  }
}
