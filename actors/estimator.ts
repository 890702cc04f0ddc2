import { filter, map, merge, mergeMap, type Observable } from "rxjs";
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
    bus.on("sound", "frame", "weight", "tilt").pipe(feed(({ atS }) => health.onStamp(atS, clock.nowS))),
    bus.on("status").pipe(feed((status) => health.onStatus(status))),
    bus.on("command").pipe(feed(({ tiltDeg }) => estimator.command(tiltDeg))),
    bus.on("cue").pipe(feed(({ cue }) => estimator.cue(cue, clock.nowS))),
    bus.on("start").pipe(feed(() => estimator.start())),
    bus.on("tilt").pipe(feed((tilt) => estimator.tilt(tilt))),
    bus.on("weight").pipe(feed((weight) => estimator.weigh(weight, clock.nowS))),
    bus.on("window").pipe(feed((window) => estimator.window(window))),
    bus.on("reading").pipe(feed(({ window, reading }) => estimator.hear(reading, windowEndS(window), clock.nowS))),
    judgedWindows$.pipe(map((endS): Output => {
      judgedUntilS = endS;
      return { type: "level", endS, ...estimator.fullness, level: estimator.level, views: estimator.views };
    })),
    bus.on("tick").pipe(mergeMap(() => [estimator.tick(clock.nowS), ...health.takeAlarms()])),
  );
}
