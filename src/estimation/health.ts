/** Which steering sensors can still be believed. One that fails stays failed for the trial: a scale may have re-zeroed. */
import type { DeviceStatus, Reading, Scene, Sensor, Window } from "../messages.ts";
import { WINDOW_SAMPLES } from "../units.ts";

const MOST_DEAF_WINDOWS = 3;
const MOST_UNANSWERED_WINDOWS = 4;
const LONGEST_SCALE_SILENCE_S = 1.5;

export class Health {
  readonly #working: Set<Sensor | "model">;
  readonly #failures: string[] = [];
  #haltReason: string | null = null;
  #deafWindows = 0;
  #unansweredWindows = 0;
  #weighedAtS = 0;

  constructor(private readonly scene: Scene) {
    this.#working = new Set([...scene.sensors, ...scene.model ? ["model" as const] : []]);
  }

  works(part: Sensor | "model"): boolean {
    return this.#working.has(part);
  }

  /** Why the pour cannot go on, if it cannot. */
  get fault(): string | null {
    const isBlind = !this.works("model") && !this.works("scale");
    return this.#haltReason ?? (isBlind ? `no sensor is left to steer by: ${this.#failures.join("; ")}` : null);
  }

  onStatus({ device, ok, detail }: DeviceStatus): void {
    if (ok) return;
    if (device === "arm" || device === "disk") this.#haltReason ??= `the ${device} failed: ${detail}`;
    else this.#fail(device, `the ${device} failed: ${detail}`);
  }

  onWindow({ missingSamples, endS }: Window): void {
    if (endS - this.#weighedAtS > LONGEST_SCALE_SILENCE_S) this.#fail("scale", "the scale fell silent");
    this.#deafWindows = missingSamples > WINDOW_SAMPLES / 2 ? this.#deafWindows + 1 : 0;
    if (this.#deafWindows >= MOST_DEAF_WINDOWS) this.#fail("mic", "the microphone fell silent");
    if (++this.#unansweredWindows > MOST_UNANSWERED_WINDOWS && this.works("model")) {
      this.#haltReason ??= "the model cannot keep up with the sound";
    }
  }

  onReading(reading: Reading): void {
    this.#unansweredWindows--;
    if (!Object.values(reading).map(Number).every(Number.isFinite)) {
      this.#fail("model", "the model's answer is not a number");
    }
  }

  onWeight(weightG: number, nowS: number): void {
    if (Number.isFinite(weightG)) this.#weighedAtS = nowS;
    else this.#fail("scale", "the scale's reading is not a number");
  }

  #fail(part: Sensor | "model", why: string): void {
    if (this.#working.delete(part)) this.#failures.push(why);
    if (this.scene.model?.inputs.some((sensor) => sensor === part)) this.#working.delete("model");
  }
}
