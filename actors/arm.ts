import { merge, type Observable, observeOn, repeat, type SchedulerLike } from "rxjs";
import type { Arm } from "../src/devices/ports.ts";
import type { Input } from "../src/messages.ts";
import { feed } from "./actor.ts";
import type { Bus } from "./bus.ts";
import { sensor } from "./sensor.ts";

/** Passes the limiter's commands out to the arm, and its measured tilt back in. */
export function arm(bus: Bus, device: Arm, clock: SchedulerLike): Observable<Input> {
  const refusals$ = sensor("arm", bus.on("command").pipe(feed(({ tiltDeg }) => device.command(tiltDeg))));
  // After a command fails the next is still sent, as those are the ones that tilt back.
  return merge(sensor("arm", device.tilts$), refusals$.pipe(repeat(), observeOn(clock)));
}
