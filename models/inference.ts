import { defer, delay, dematerialize, filter, map, materialize, type SchedulerLike } from "rxjs";
import { asDescribed } from "../src/control/plan.ts";
import type { Inference } from "../src/devices/ports.ts";
import type { Scene } from "../src/messages.ts";
import type { Model } from "./model.ts";

/** Runs a model on this thread, and holds each reading back for as long as a real run would take. */
export function localInference(model: Model, scene: Scene, clock: SchedulerLike, delayS: number): Inference {
  return (work$) =>
    defer(() => {
      const run = model.open(asDescribed(scene));
      return work$.pipe(
        map((work) => {
          if (work.type === "window") {
            return { type: "reading", window: work.index, reading: run.step(work) } as const;
          }
          run.hear(work.samples);
          return null;
        }),
        filter((result) => result !== null),
        // A failure waits too, or it would enter the core in the middle of the input that caused it.
        materialize(),
        delay(1000 * delayS, clock),
        dematerialize(),
      );
    });
}
