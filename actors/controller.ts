import { map, type Observable, withLatestFrom } from "rxjs";
import { Controller } from "../src/control/controller.ts";
import type { Output, Setup } from "../src/messages.ts";
import type { Bus } from "./bus.ts";

export function controller(bus: Bus, setup: Setup): Observable<Output> {
  const steering = new Controller(setup);
  return bus.on("estimate").pipe(
    withLatestFrom(bus.on("transition")),
    map(([estimate, { mode }]) => ({ type: "request", tiltDeg: steering.step(mode, estimate) })),
  );
}
