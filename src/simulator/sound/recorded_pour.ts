/** A real pour's sound, played at the simulated fill in short overlapped pieces, which keeps its pitch at any flow. */
import { lerp } from "../../numbers.ts";
import type { Random } from "../../random.ts";
import { SAMPLE_RATE_HZ } from "../../units.ts";
import type { Landing } from "./pour_sound.ts";

/** A steady pour from empty to full. */
export interface PourRecording {
  samples: Float32Array;
  startS: number;
  endS: number;
}

const HOP = 1024;

export class RecordedPour {
  readonly #recordedMlPerS: number;
  readonly #level: number;
  /** Where in the recording the fading piece and the rising one began. */
  #pieces = [0, 0];
  #played = HOP;

  constructor(private readonly random: Random, private readonly recording: PourRecording, holdsMl: number) {
    const { samples, startS, endS } = recording;
    const loud = samples.subarray(startS * SAMPLE_RATE_HZ, endS * SAMPLE_RATE_HZ);
    this.#recordedMlPerS = holdsMl / (endS - startS);
    this.#level = Math.sqrt(loud.reduce((sum, x) => sum + x * x, 1e-12) / loud.length);
  }

  /** Adds one tick of sound to `output`. At its own flow the recording has a level of `gain`. */
  render(output: Float32Array, { flowMlPerS, fill }: Landing, gain: number): void {
    const { samples, startS, endS } = this.recording;
    const scale = gain / this.#level * Math.sqrt(flowMlPerS / this.#recordedMlPerS);
    for (let i = 0; i < output.length; i++, this.#played++) {
      if (this.#played === HOP) {
        // Without the jitter, a slow pour would repeat its pieces and buzz.
        const centre = lerp(startS, endS, fill) * SAMPLE_RATE_HZ + this.random.between(-0.6, 0.6) * HOP;
        this.#pieces = [this.#pieces[1], Math.round(centre) - HOP];
        this.#played = 0;
      }
      const turn = Math.PI / 2 * this.#played / HOP;
      const [fading, rising] = [
        samples[this.#pieces[0] + HOP + this.#played] ?? 0,
        samples[this.#pieces[1] + this.#played] ?? 0,
      ];
      output[i] += scale * (fading * Math.cos(turn) + rising * Math.sin(turn));
    }
  }
}
