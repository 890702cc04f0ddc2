import { setImmediate, setTimeout } from "node:timers/promises";
import { TICK_S, WINDOW_S } from "../units.ts";
import type { TimerQueue } from "./timer_queue.ts";

export type Pace = "real" | "fast";

/** Moves a clock until the job is done: with the wall clock, or flat out with a pause for I/O between windows. */
export async function drive(
  clock: TimerQueue,
  pace: Pace,
  isDone: () => boolean,
  catchUp?: () => Promise<void>,
): Promise<void> {
  const ticksPerWindow = Math.round(WINDOW_S / TICK_S);
  const fromS = clock.nowS;
  const beganMs = performance.now();
  for (let tick = 1; !isDone(); tick++) {
    // Deadlines count from the start, so that one late tick does not delay the rest.
    if (pace === "real") await setTimeout(Math.max(0, beganMs + tick * TICK_S * 1000 - performance.now()));
    else if (tick % ticksPerWindow === 0) await Promise.all([setImmediate(), catchUp?.()]);
    try {
      clock.advanceTo(fromS + tick * TICK_S);
    } catch (error) {
      // Time must go on, or the arm could not be brought back.
      reportError(error);
    }
  }
}
