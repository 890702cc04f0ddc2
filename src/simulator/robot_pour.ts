/**
 * The whole sound of a robot's pour, from the quiet before it to the motors after, with its true fill: for training.
 */
import { defaultLimits } from "../control/plan.ts";
import { approach } from "../numbers.ts";
import { CONTENTS } from "../physics/contents.ts";
import type { Random } from "../random.ts";
import { TICK_S, TICK_SAMPLES } from "../units.ts";
import { type Scenario, World } from "./world.ts";

export interface RobotPour {
  samples: Float32Array;
  /** What has landed by the end of each tick. */
  fill: number[];
}

/** The arm is still for at least this long at first. */
export const STILL_S = 1;
const LONGEST_S = 24;
/** From the lip to the microphone. */
const HEARD_AFTER_TICKS = 21;

/** The arm seeks the first flow, holds one flow after another with a pause now and then, and tilts back. */
export function robotPour(random: Random, scenario: Scenario): RobotPour {
  const world = new World(scenario);
  const content = CONTENTS[scenario.content];
  const limits = defaultLimits(content);
  const { startG, capacityG } = world.truth;
  const usualMlPerS = Math.min(120, capacityG / content.densityGPerMl / random.logBetween(6, 14));
  const [startS, searchDegPerS] = [STILL_S + random.between(0, 0.4), random.logBetween(6, 24)];
  const noticeS = random.between(0.2, 0.6);
  const lastFill = random.between(0.55, 1);
  const samples = new Float32Array(LONGEST_S / TICK_S * TICK_SAMPLES);
  const fill = new Array<number>(HEARD_AFTER_TICKS).fill(startG / capacityG);
  let firstAtS: number | null = null;
  let steadyDeg = 0;
  let [tiltDeg, flowMlPerS, changeAtS, endS, tick] = [0, usualMlPerS, 0, LONGEST_S, 0];
  for (let nowS = 0; nowS < endS - TICK_S / 2; nowS = ++tick * TICK_S) {
    const { pouredG, spilledG } = world.truth;
    fill.push((startG + pouredG - spilledG) / capacityG);
    if (pouredG && !firstAtS) {
      firstAtS = nowS;
      changeAtS = nowS + random.between(1, 6);
    }
    if (firstAtS && nowS > changeAtS) {
      flowMlPerS = flowMlPerS && random.chance(0.15) ? 0 : Math.max(4, usualMlPerS * random.logBetween(0.25, 1.5));
      changeAtS += flowMlPerS ? random.between(1, 4) : random.between(0.8, 2);
    }
    if (fill.at(-1)! >= lastFill) endS = Math.min(endS, nowS + 2.5);
    let wantedDeg = 0;
    if (nowS < startS || fill.at(-1)! >= lastFill) wantedDeg = 0;
    else if (!firstAtS || nowS < firstAtS + noticeS) wantedDeg = steadyDeg = tiltDeg + TICK_S * searchDegPerS;
    else {
      if (tick % 10 === 0) steadyDeg = world.source.tiltForFlowDeg(flowMlPerS) - (flowMlPerS ? 0 : 4);
      wantedDeg = steadyDeg;
    }
    const degPerS = wantedDeg > tiltDeg ? limits.forwardDegPerS : limits.returnDegPerS;
    world.command(tiltDeg = approach(tiltDeg, wantedDeg, degPerS * TICK_S));
    world.step();
    samples.set(world.sound(), tick * TICK_SAMPLES);
  }
  return { samples: samples.subarray(0, tick * TICK_SAMPLES), fill: fill.slice(0, tick) };
}
