/** All that the simulated microphone hears, and what its converter makes of it. */
import type { Cue } from "../messages.ts";
import { amplitudeOfDb, clamp } from "../numbers.ts";
import { capacityMl } from "../physics/container.ts";
import type { ContentName } from "../physics/contents.ts";
import { Drift, type Random } from "../random.ts";
import { cueTone } from "../signal/cue_tones.ts";
import { TICK_S, TICK_SAMPLES } from "../units.ts";
import type { FaultKind } from "./faults.ts";
import { LowPass } from "./sound/filters.ts";
import { type Landing, PourSound } from "./sound/pour_sound.ts";
import { type PourRecording, RecordedPour } from "./sound/recorded_pour.ts";
import { RoomNoise } from "./sound/room_noise.ts";
import type { Vessel } from "./vessels.ts";

export interface Audible {
  landing: Landing;
  armDegPerS: number;
}

export class Microphone {
  readonly #pour: PourSound | RecordedPour;
  readonly #room: RoomNoise;
  readonly #gain: number;
  readonly #cueGain: number;
  readonly #din: { random: Random; gain: number; dull: LowPass; swell: Drift };
  #cue: Float32Array = new Float32Array();

  constructor(stream: (name: string) => Random, vessel: Vessel, content: ContentName, recording?: PourRecording) {
    const sound = stream("pour sound");
    this.#pour = recording
      ? new RecordedPour(sound, recording, capacityMl(vessel.container))
      : new PourSound(sound, vessel, content);
    this.#room = new RoomNoise(stream("room"));
    this.#gain = 0.015 * amplitudeOfDb(stream("microphone gain").between(-10, 10));
    // The speaker of a laptop is nearer to its microphone than the cup is.
    this.#cueGain = 3 * amplitudeOfDb(stream("cue level").between(0, 15));
    const random = stream("loud noise");
    const gain = amplitudeOfDb(random.between(3, 18));
    this.#din = { random, gain, dull: new LowPass(random.logBetween(300, 6000)), swell: new Drift(random, 0.5) };
  }

  play(cue: Cue): void {
    this.#cue = cueTone(cue);
  }

  /** One tick of sound. */
  record({ landing, armDegPerS }: Audible, fault: FaultKind | null): Float32Array {
    const samples = new Float32Array(TICK_SAMPLES);
    if (fault === "mic-silent") return samples;
    this.#pour.render(samples, landing, this.#gain);
    this.#room.render(samples, armDegPerS, this.#gain);
    this.#cue.subarray(0, TICK_SAMPLES).forEach((x, i) => samples[i] += this.#gain * this.#cueGain * x);
    this.#cue = this.#cue.subarray(TICK_SAMPLES);
    if (fault === "loud-noise") {
      const { random, gain, dull, swell } = this.#din;
      const level = this.#gain * gain * dull.makeUpGain * Math.exp(0.15 * swell.step(TICK_S));
      for (let i = 0; i < TICK_SAMPLES; i++) samples[i] += level * dull.next(random.noise());
    }
    // A sound card gives 16 bits, and clips.
    const scale = 32768 * (fault === "mic-clipping" ? 300 : 1);
    for (let i = 0; i < TICK_SAMPLES; i++) samples[i] = clamp(Math.round(samples[i] * scale), -32768, 32767) / 32768;
    return samples;
  }
}
