import { filter, map, merge, type Observable } from "rxjs";
import type { Estimator } from "../src/estimation/estimator.ts";
import { ListeningEstimator } from "../src/estimation/listening_estimator.ts";
import { PourEstimator } from "../src/estimation/pour_estimator.ts";
import type { Output, Setup } from "../src/messages.ts";
import type { Health } from "../src/safety/health.ts";
import { windowEndS } from "../src/signal/aligner.ts";
import { feed } from "./actor.ts";
import type { Bus } from "./bus.ts";

/** An estimate for each tick, and a level for each window. */
export function estimator(bus: Bus, setup: Setup, health: Health): Observable<Output> {
  const { clock } = bus;
  const onlyListens = setup.pourer === "hand" && !setup.sensors.includes("scale");
  const estimator: Estimator = new (onlyListens ? ListeningEstimator : PourEstimator)(setup, health);
  let levelledUntilS = 0;
  const windowEnds$ = merge(
    bus.on("reading").pipe(map(({ window }) => windowEndS(window))),
    bus.on("window").pipe(filter(() => !health.works("model")), map(({ endS }) => endS)),
  ).pipe(filter((endS) => endS > levelledUntilS));
  return merge(
    bus.on("start").pipe(feed(() => estimator.start(clock.nowS))),
    bus.on("command").pipe(feed(({ tiltDeg }) => estimator.command?.(tiltDeg))),
    bus.on("cue").pipe(feed(({ cue }) => estimator.cue(cue, clock.nowS))),
    bus.on("tilt").pipe(feed(({ tiltDeg }) => estimator.tilt?.(tiltDeg))),
    bus.on("weight").pipe(feed((weight) => estimator.weigh?.(weight))),
    bus.on("heard").pipe(feed(({ samples }) => estimator.sound?.(samples))),
    bus.on("window").pipe(feed(({ levelDb }) => levelDb !== null && estimator.loudness?.(levelDb))),
    bus.on("reading").pipe(feed(({ window, reading }) => estimator.hear(reading, windowEndS(window)))),
    windowEnds$.pipe(map((endS): Output => ({ type: "level", endS: levelledUntilS = endS, ...estimator.level() }))),
    bus.on("tick").pipe(map(() => estimator.tick(clock.nowS))),
  );
}
