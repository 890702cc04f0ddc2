/** What the microphone hears besides the pour: air handling, mains hum, a fan, and the arm's motors. */
import { amplitudeOfDb } from "../../numbers.ts";
import { Drift, type Random } from "../../random.ts";
import { TICK_S, TICK_SAMPLES } from "../../units.ts";
import { LowPass, Resonator, Tone } from "./filters.ts";

/** The speed at which the motors reach their drawn level. */
const BRISK_DEG_PER_S = 30;

export class RoomNoise {
  readonly #rumble: LowPass;
  readonly #hums: { tone: Tone; pitchHz: number; gain: number }[];
  readonly #whine: Tone;
  readonly #gears = new Resonator();
  readonly #swell: Drift;
  readonly #white = new Float32Array(TICK_SAMPLES);
  readonly #drawn;

  /** Levels are drawn against a usual pour of water, and independently of it. */
  constructor(private readonly random: Random) {
    const roomGain = amplitudeOfDb(random.between(-36, -14));
    const tone = (overtones: number): Tone =>
      new Tone(Array.from({ length: overtones }, (_, i) => random.next() / Math.sqrt(i + 1)));
    this.#rumble = new LowPass(random.logBetween(60, 1000));
    this.#hums = [random.pick([100, 120]), random.logBetween(150, 900)].map((pitchHz) => ({
      tone: tone(4),
      pitchHz,
      gain: roomGain * amplitudeOfDb(random.between(-24, -4)),
    }));
    this.#whine = tone(3);
    this.#swell = new Drift(random, 2);
    this.#drawn = {
      roomGain,
      hissGain: roomGain * amplitudeOfDb(random.between(-30, -12)),
      motorGain: amplitudeOfDb(random.between(-26, -8)),
      restHz: random.logBetween(120, 600),
      hzPerDegPerS: random.logBetween(10, 60),
      gearsHz: random.logBetween(400, 3000),
    };
  }

  /** Adds one tick of sound to `output`. */
  render(output: Float32Array, armDegPerS: number, gain: number): void {
    const drawn = this.#drawn;
    const rumbleGain = gain * drawn.roomGain * this.#rumble.makeUpGain * (1 + 0.1 * this.#swell.step(TICK_S));
    for (let i = 0; i < TICK_SAMPLES; i++) {
      const white = this.#white[i] = this.random.noise();
      output[i] += rumbleGain * this.#rumble.next(white) + gain * drawn.hissGain * white;
    }
    for (const hum of this.#hums) hum.tone.play(output, hum.pitchHz, gain * hum.gain);
    const speed = Math.abs(armDegPerS);
    const motorGain = gain * drawn.motorGain * Math.sqrt(Math.min(1.5, speed / BRISK_DEG_PER_S));
    this.#whine.play(output, drawn.restHz + drawn.hzPerDegPerS * speed, motorGain);
    this.#gears.ring(this.#white, output, drawn.gearsHz, 2, 1.5 * motorGain);
  }
}
