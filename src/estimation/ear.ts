/** The level by ear alone, with no tilt to go by. */
import type { Level, Reading, Scene } from "../messages.ts";
import { headspaceMm } from "../physics/container.ts";

export const isHeardPouring = (reading: Reading): boolean => reading.pouring > 0.5;

export class EarEstimator {
  #level: Level | null = null;
  #hasPoured = false;

  constructor(private readonly scene: Scene) {}

  hear(reading: Reading): Level {
    const pouring = isHeardPouring(reading);
    // Silence carries no news of the level, so it holds between pours.
    if (!pouring && this.#hasPoured) return { ...this.#level!, pouring };
    this.#hasPoured ||= pouring;
    const { container } = this.scene;
    const { fill, fillLow, fillHigh } = reading;
    return this.#level = {
      pouring,
      fill,
      fillLow,
      fillHigh,
      headspaceMm: container ? headspaceMm(container, fill) : reading.headspaceMm,
    };
  }
}
