/** The filters that the simulated sounds are built from. Each works on one block of samples at a time. */
import { SAMPLE_RATE_HZ } from "../../units.ts";

/** A band-pass filter with a gain of 1 at its peak, which can be retuned between blocks without a click. */
export class Resonator {
  #band = 0;
  #low = 0;

  /** Adds the filtered `input` to `output`. A pitch too high to be sampled adds nothing. */
  ring(input: Float32Array, output: Float32Array, pitchHz: number, quality: number, gain: number): void {
    if (pitchHz > 0.48 * SAMPLE_RATE_HZ) return;
    const step = Math.tan(Math.PI * pitchHz / SAMPLE_RATE_HZ);
    const damping = 1 / quality;
    const norm = 1 / (1 + step * (step + damping));
    const scale = gain * damping;
    let bandState = this.#band;
    let lowState = this.#low;
    for (let i = 0; i < input.length; i++) {
      const band = norm * (bandState + step * (input[i] - lowState));
      bandState = 2 * band - bandState;
      lowState += 2 * step * band;
      output[i] += scale * band;
    }
    // A tail that decays for ever ends in subnormal numbers, which are many times slower.
    const hasDied = Math.abs(bandState) + Math.abs(lowState) < 1e-20;
    this.#band = hasDied ? 0 : bandState;
    this.#low = hasDied ? 0 : lowState;
  }
}

export class LowPass {
  readonly #share: number;
  #value = 0;

  constructor(cornerHz: number) {
    this.#share = 1 - Math.exp(-2 * Math.PI * cornerHz / SAMPLE_RATE_HZ);
  }

  /** The gain that brings filtered white noise back to its former power. */
  get makeUpGain(): number {
    return Math.sqrt((2 - this.#share) / this.#share);
  }

  next(sample: number): number {
    return this.#value += this.#share * (sample + 1e-20 - this.#value);
  }
}

/** A room's echoes, as delay lines that feed back into themselves. */
export class Reverberation {
  readonly #lines: { samples: Float32Array; at: number; feedback: number; gain: number }[];

  /** `wetGain` is the amplitude of all the echoes together, against the direct sound. */
  constructor(delaysS: number[], decayS: number, wetGain: number) {
    this.#lines = delaysS.map((delayS, i) => {
      const feedback = 10 ** (-3 * delayS / decayS);
      const gain = (-1) ** i * wetGain * Math.sqrt((1 - feedback ** 2) / delaysS.length);
      return { samples: new Float32Array(Math.round(delayS * SAMPLE_RATE_HZ)), at: 0, feedback, gain };
    });
  }

  /** Adds the echoes of `input` to `output`. */
  echo(input: Float32Array, output: Float32Array): void {
    for (const line of this.#lines) {
      const { samples, feedback, gain } = line;
      let at = line.at;
      for (let i = 0; i < input.length; i++) {
        output[i] += gain * samples[at];
        samples[at] = input[i] + feedback * samples[at] + 1e-20;
        if (++at === samples.length) at = 0;
      }
      line.at = at;
    }
  }
}

/** A pitch and its overtones. */
export class Tone {
  #phase = 0;

  constructor(private readonly overtoneGains: number[]) {}

  /** Adds one block to `output`. */
  play(output: Float32Array, pitchHz: number, gain: number): void {
    const step = 2 * Math.PI * pitchHz / SAMPLE_RATE_HZ;
    for (let order = 1; order <= this.overtoneGains.length && order * step < Math.PI; order++) {
      // Each sample of a sine follows from the two before it.
      const twiceCosine = 2 * Math.cos(order * step);
      let before = gain * this.overtoneGains[order - 1] * Math.sin(order * (this.#phase - step));
      let now = gain * this.overtoneGains[order - 1] * Math.sin(order * this.#phase);
      for (let i = 0; i < output.length; i++) {
        output[i] += now;
        const next = twiceCosine * now - before;
        before = now;
        now = next;
      }
    }
    this.#phase = (this.#phase + step * output.length) % (2 * Math.PI);
  }
}
