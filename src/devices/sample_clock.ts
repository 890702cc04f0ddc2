import type { Sound } from "../messages.ts";
import { SAMPLE_RATE_HZ } from "../units.ts";

/** Long enough to hold one chunk that came without delay, and short enough to follow a drift. */
const MEMORY_S = 2;
/** Within this, an error is the jitter of the estimate. Beyond `JUMP_S`, sound was lost or came in a burst. */
const TOLERANCE_S = 0.003;
const JUMP_S = 0.04;

/**
 * Times a stream of sound by counting its samples. Arrivals only ever run late, so the earliest of the recent ones
 * shows when the count began. A sound card's drift is taken out by repeating or dropping one sample in a chunk.
 */
export class SampleClock {
  /** When sample 0 was captured, by each recent arrival that may yet be the earliest. Earliest first. */
  readonly #starts: { startS: number; arrivalS: number }[] = [];
  #count = 0;
  #nextS = -Infinity;

  stamp(samples: Float32Array, arrivalS: number): Sound {
    const starts = this.#starts;
    const startS = arrivalS - (this.#count + samples.length) / SAMPLE_RATE_HZ;
    while (starts.length && starts.at(-1)!.startS >= startS) starts.pop();
    starts.push({ startS, arrivalS });
    while (starts[0].arrivalS < arrivalS - MEMORY_S) starts.shift();
    const capturedS = starts[0].startS + this.#count / SAMPLE_RATE_HZ;
    this.#count += samples.length;

    const errorS = capturedS - this.#nextS;
    if (Math.abs(errorS) > JUMP_S) this.#nextS = capturedS;
    else if (errorS > TOLERANCE_S) samples = Float32Array.of(...samples, samples.at(-1)!);
    else if (errorS < -TOLERANCE_S) samples = samples.slice(0, -1);
    const atS = this.#nextS;
    this.#nextS += samples.length / SAMPLE_RATE_HZ;
    return { type: "sound", atS, samples };
  }
}
