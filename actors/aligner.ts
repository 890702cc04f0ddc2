import { merge, mergeMap, type Observable, startWith, switchMap, timer } from "rxjs";
import type { Output, Scene } from "../src/messages.ts";
import { Aligner } from "../src/signal/aligner.ts";
import { feed } from "./actor.ts";
import type { Bus } from "./bus.ts";

export function aligner(bus: Bus, scene: Scene): Observable<Output> {
  const { clock } = bus;
  const windows = new Aligner(scene.sensors.includes("mic"));
  const deadlines$ = bus.on("window").pipe(
    startWith(null),
    switchMap(() => timer(Math.round(1000 * (windows.deadlineS - clock.nowS)), clock)),
  );
  return merge(
    bus.on("sound").pipe(mergeMap((sound) => windows.hear(sound, clock.nowS))),
    bus.on("frame").pipe(feed((frame) => windows.see(frame))),
    bus.on("weight").pipe(feed((weight) => windows.weigh(weight))),
    bus.on("tilt").pipe(feed((tilt) => windows.tilt(tilt))),
    deadlines$.pipe(mergeMap(() => windows.expire())),
  );
}
