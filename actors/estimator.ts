import { filter, map, merge, type Observable, take } from "rxjs";
import { EarEstimator } from "../src/estimation/ear.ts";
import { PourEstimator } from "../src/estimation/pour_estimator.ts";
import type { Output, Scene, Setup } from "../src/messages.ts";
import { windowEndS } from "../src/signal/aligner.ts";
import { feed } from "./actor.ts";
import type { Bus } from "./bus.ts";

/** With no arm: a level for each reading. */
export function earEstimator(bus: Bus, scene: Scene): Observable<Output> {
  const ear = new EarEstimator(scene);
  return bus.on("reading").pipe(map(({ window, reading }) => {
    const level = ear.hear(reading);
    return {
      type: "level",
      endS: windowEndS(window),
      isFull: level.fill >= scene.content.fullFill || reading.isFull === true,
      level,
      views: {},
    };
  }));
}

/** With an arm: an estimate for each tick as well, and a fault when nothing is left to estimate from. */
export function pourEstimator(bus: Bus, setup: Setup): Observable<Output> {
  const { clock } = bus;
  const estimator = new PourEstimator(setup);
  const { health } = estimator;
  let judgedUntilS = 0;
  const judgedWindows$ = merge(
    bus.on("reading").pipe(map(({ window }) => windowEndS(window))),
    bus.on("window").pipe(filter(() => !health.works("model")), map(({ endS }) => endS)),
  ).pipe(filter((endS) => endS > judgedUntilS));
  return merge(
    bus.on("tilt").pipe(feed(({ tiltDeg }) => estimator.tilt(tiltDeg))),
    bus.on("weight").pipe(feed((weight) => estimator.weigh(weight, clock.nowS))),
    bus.on("reading").pipe(feed(({ window, reading }) => estimator.hear(reading, windowEndS(window), clock.nowS))),
    bus.on("window").pipe(feed((window) => health.onWindow(window))),
    bus.on("start").pipe(feed(() => estimator.start(clock.nowS))),
    bus.on("status").pipe(feed((status) => health.onStatus(status))),
    judgedWindows$.pipe(map((endS): Output => {
      judgedUntilS = endS;
      return { type: "level", endS, isFull: estimator.isFull, level: estimator.level, views: estimator.views };
    })),
    bus.on("tick").pipe(map(() => estimator.tick(clock.nowS))),
    bus.on("tick").pipe(
      filter(() => health.fault !== null),
      take(1),
      map((): Output => ({ type: "fault", reason: health.fault! })),
    ),
  );
}
