/** The simulated world: a plain object with a fixed step of one tick, and no clock or streams. */
import { amplitudeOfDb, clamp } from "../numbers.ts";
import { capacityMl, headspaceMm, resized } from "../physics/container.ts";
import { type ContentName, CONTENTS } from "../physics/contents.ts";
import { fallTimeS, type Source } from "../physics/source.ts";
import { Random } from "../random.ts";
import type { Truth } from "../recording/report.ts";
import { TICK_S, TICK_SAMPLES } from "../units.ts";
import { Camera } from "./camera.ts";
import { Delay, Lag } from "./delay.ts";
import { Scale } from "./scale.ts";
import { type Landing, PourSound } from "./sound/pour_sound.ts";
import { RoomNoise } from "./sound/room_noise.ts";
import { PouringSource } from "./source.ts";
import type { Vessel } from "./vessels.ts";

/** The world as a user would describe it. What is drawn from it differs a little. */
export interface Scenario {
  seed: number;
  vessel: Vessel;
  content: ContentName;
  source: Source;
  gapMm: number;
}

export class World {
  readonly source: PouringSource;
  readonly scale: Scale;
  readonly camera: Camera;
  readonly #vessel: Vessel;
  readonly #holdsMl: number;
  readonly #gapMm: number;
  readonly #arm: Lag;
  readonly #encoder: Random;
  readonly #heardLater: Delay<{ landing: Landing; armDegPerS: number }>;
  readonly #drips: Delay<number>;
  #voices: { pour: PourSound; room: RoomNoise; gain: number } | null = null;
  #heard: { landing: Landing; armDegPerS: number };
  #commandDeg = 0;
  /** What lands in each of the coming ticks. */
  readonly #fallingMl: number[] = [];
  #pouredMl = 0;
  #containedMl = 0;
  #spilledMl = 0;

  /** Each part draws from its own stream, so that a change to one alters no other. */
  constructor(private readonly scenario: Scenario) {
    const { vessel, content } = scenario;
    const sizes = this.#stream("container");
    this.#vessel = {
      ...vessel,
      container: resized(vessel.container, sizes.between(0.99, 1.01), sizes.between(0.99, 1.01)),
    };
    this.#holdsMl = capacityMl(this.#vessel.container);
    this.#gapMm = scenario.gapMm * sizes.between(0.75, 1.25);
    this.source = new PouringSource(this.#stream("source"), scenario.source, CONTENTS[content], 1.15 * this.#holdsMl);
    this.scale = new Scale(this.#stream("scale"));
    this.camera = new Camera(this.#stream("camera"), this.#vessel, content);
    this.#encoder = this.#stream("arm");
    this.#arm = new Lag(this.#encoder.between(0.15, 0.4), this.#encoder.between(0.2, 0.5));
    this.#heard = { landing: { flowMlPerS: 0, fill: 0, gapMm: this.#gapMm, drippingMlPerS: 0 }, armDegPerS: 0 };
    this.#heardLater = new Delay(this.#stream("microphone lag").between(0.01, 0.05), this.#heard);
    this.#drips = new Delay(this.#stream("drips").between(0.2, 1), 0);
  }

  /** The arm goes on towards its last command, and holds there if no other comes. */
  command(tiltDeg: number): void {
    this.#commandDeg = tiltDeg;
  }

  step(): void {
    const { densityGPerMl, reposeDeg } = CONTENTS[this.scenario.content];
    const before = this.#arm.value;
    const tiltDeg = this.#arm.pass(this.#commandDeg);
    const armDegPerS = (tiltDeg - before) / TICK_S;
    const leavingMl = this.source.step(tiltDeg, armDegPerS);
    this.#pouredMl += leavingMl;

    const fallS = fallTimeS(this.#gapMm + headspaceMm(this.#vessel.container, this.#containedMl / this.#holdsMl));
    const fallTicks = Math.round(fallS / TICK_S);
    this.#fallingMl[fallTicks] = (this.#fallingMl[fallTicks] ?? 0) + leavingMl;
    const landedMl = this.#fallingMl.shift() ?? 0;
    // A grain heaps, and runs over before the container is level full.
    const keptMl = clamp((reposeDeg ? 0.95 : 1) * this.#holdsMl - this.#containedMl, 0, landedMl);
    this.#containedMl += keptMl;
    this.#spilledMl += landedMl - keptMl;

    const fill = this.#containedMl / this.#holdsMl;
    const flowMlPerS = landedMl / TICK_S;
    // The jet's push on the pan equals the weight still in the air.
    this.scale.step((this.#pouredMl - this.#spilledMl) * densityGPerMl, flowMlPerS * densityGPerMl);
    this.camera.step(fill, leavingMl > 0);
    const drippingMlPerS = this.#drips.pass((landedMl - keptMl) / TICK_S);
    this.#heard = this.#heardLater.pass({
      landing: { flowMlPerS, fill, gapMm: this.#gapMm, drippingMlPerS },
      armDegPerS,
    });
  }

  measuredTiltDeg(): number {
    return this.#arm.value + 0.02 * this.#encoder.noise();
  }

  /** The last tick's sound. Whoever listens must ask after every step; a world that nobody hears makes none. */
  sound(): Float32Array {
    const { pour, room, gain } = this.#voices ??= {
      pour: new PourSound(this.#stream("pour sound"), this.#vessel, this.scenario.content),
      room: new RoomNoise(this.#stream("room")),
      gain: 0.015 * amplitudeOfDb(this.#stream("microphone gain").between(-10, 10)),
    };
    const samples = new Float32Array(TICK_SAMPLES);
    pour.render(samples, this.#heard.landing, gain);
    room.render(samples, this.#heard.armDegPerS, gain);
    // A sound card gives 16 bits, and clips.
    for (let i = 0; i < TICK_SAMPLES; i++) samples[i] = clamp(Math.round(samples[i] * 32768), -32768, 32767) / 32768;
    return samples;
  }

  get truth(): Truth {
    const { densityGPerMl } = CONTENTS[this.scenario.content];
    return {
      pouredG: this.#pouredMl * densityGPerMl,
      startG: 0,
      spilledG: this.#spilledMl * densityGPerMl,
      capacityG: this.#holdsMl * densityGPerMl,
      tiltDeg: this.#arm.value,
    };
  }

  #stream(name: string): Random {
    return new Random(this.scenario.seed, name);
  }
}
