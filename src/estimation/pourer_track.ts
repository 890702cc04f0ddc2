/** What the robot or the person has been told and is doing, and what would still leave if they were told to stop. */
import type { Cue, Setup } from "../messages.ts";
import { mmPerDegOf, surfaceLagS } from "../physics/flow_law.ts";
import { TICK_S } from "../units.ts";
import { ArmModel } from "./arm_model.ts";
import type { Vector } from "./kalman.ts";
import { PERSON, USUAL_LAWS } from "./parameters.ts";
import { type Driver, flowOf, gPerDegOf, type Pose, poseAfter, type Process, STATE } from "./process.ts";

const FORECAST_TICKS = 3;
const FORECAST_STEP_S = FORECAST_TICKS * TICK_S;
const LONGEST_FORECAST_S = 4;
/** An arm that is told to go to its limit comes to rest within this. */
const AT_LIMIT_DEG = 3;

export class PourerTrack {
  readonly arm: ArmModel;
  readonly toldAtS: Record<Cue, number> = { pour: Infinity, slow: Infinity, stop: Infinity };
  commandDeg = 0;
  pose: Pose = { tiltDeg: 0, slackDeg: 0 };
  tiltDeg = 0;
  furthestDeg = 0;
  belowLimitAtS = 0;

  constructor(private readonly setup: Setup) {
    this.arm = new ArmModel(setup.armLagS);
  }

  measure(tiltDeg: number): void {
    if (!Number.isFinite(tiltDeg)) return;
    this.tiltDeg = tiltDeg;
    this.furthestDeg = Math.max(this.furthestDeg, tiltDeg);
  }

  tick(nowS: number): Pose {
    this.arm.tick(this.commandDeg, this.tiltDeg);
    if (this.tiltDeg < this.setup.limits.maxTiltDeg - AT_LIMIT_DEG) this.belowLimitAtS = nowS;
    return this.pose = this.setup.pourer === "hand" ? this.#personAt(nowS) : poseAfter(this.pose, this.tiltDeg);
  }

  stillToLandG(process: Process, now: Vector, driver: Driver, nowS: number): number {
    if (!driver) return 0;
    const state = now.slice();
    if (driver === "person") {
      for (let aheadS = FORECAST_STEP_S / 2; aheadS < this.setup.armLagS; aheadS += FORECAST_STEP_S) {
        process.drain(state, driver, this.#personAt(nowS + aheadS), FORECAST_STEP_S);
      }
    } else {
      const lagS = this.#surfaceLagS(gPerDegOf(state, driver));
      if (lagS) process.drain(state, driver, this.pose, lagS);
      const nextTiltDeg = this.arm.retreat(this.setup.limits.returnDegPerS, FORECAST_TICKS);
      for (let [pose, aheadS] = [this.pose, 0]; aheadS < LONGEST_FORECAST_S; aheadS += FORECAST_STEP_S) {
        pose = poseAfter(pose, nextTiltDeg());
        process.switchStream(state, driver, pose);
        if (aheadS > this.arm.lagS && !flowOf(state, driver, pose)) break;
        process.drain(state, driver, pose, FORECAST_STEP_S);
      }
    }
    return state[STATE.pouredG] + state[STATE.tailG] - now[STATE.pouredG];
  }

  /** A thin liquid's surface lags the return. That counts in full for a pan, and by tuning, not at all for a cup. */
  #surfaceLagS(gPerDeg: number): number {
    const { content } = this.setup;
    const { cup, pan } = USUAL_LAWS;
    const share = Math.min(1, (gPerDeg / content.densityGPerMl - cup.mlPerDeg) / (pan.mlPerDeg - cup.mlPerDeg));
    return share > 0 && !content.viscosityMm2PerS ? share * surfaceLagS(mmPerDegOf(gPerDeg, content)) : 0;
  }

  /** A person acts on a cue at some time from a half to one and a half of their usual lag. */
  #personAt(atS: number): Pose {
    const { armLagS } = this.setup;
    const isSlowing = Math.abs(atS - this.toldAtS.slow - armLagS) < armLagS / 2;
    const isStopping = atS - this.toldAtS.stop > armLagS / 2;
    const easing = isStopping ? 2 : isSlowing ? -Math.log(PERSON.slowedShare) : 0;
    return { tiltDeg: 0, slackDeg: 0, easingPerS: easing / armLagS };
  }
}
