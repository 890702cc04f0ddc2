/** The simulated world behind the ports of a real rig. */
import { filter, interval, map, type Observable, share, tap } from "rxjs";
import type { Rig } from "../devices/ports.ts";
import type { Sensor } from "../messages.ts";
import { TimerQueue } from "../time/timer_queue.ts";
import { TICK_S } from "../units.ts";
import type { World } from "./world.ts";

const TICKS_PER_FRAME = 10;

/** Sound and pictures are made only for sensors that steer. A scale that does not steer still measures. */
export function simulatedRig(world: World, sensors: Sensor[]): Rig {
  const clock = new TimerQueue();
  const steps$ = interval(1000 * TICK_S, clock).pipe(tap(() => world.step()), share());
  const every = <Sample>(ticks: number, sample: (atS: number) => Sample): Observable<Sample> =>
    steps$.pipe(filter((step) => (step + 1) % ticks === 0), map(() => sample(clock.nowS)));
  const rig: Rig = {
    clock,
    scale: every(world.scale.ticksPerReading, (atS) => ({ type: "weight", atS, weightG: world.scale.read() })),
    arm: {
      tilts$: every(1, (atS) => ({ type: "tilt", atS, tiltDeg: world.measuredTiltDeg() })),
      command: (tiltDeg) => world.command(tiltDeg),
    },
  };
  if (sensors.includes("mic")) {
    rig.microphone = every(1, (atS) => ({ type: "sound", atS: atS - TICK_S, samples: world.sound() }));
  }
  if (sensors.includes("camera")) {
    rig.camera = every(TICKS_PER_FRAME, (atS) => ({ type: "frame", atS, ...world.camera.picture() }));
  }
  return rig;
}
