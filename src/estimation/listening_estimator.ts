/** A person with no scale is the same case as `listen`, and gets its numbers and its stop. */
import { goalOf } from "../control/goal.ts";
import { asDescribed } from "../control/plan.ts";
import { Listener } from "../listening/listener.ts";
import type { HeardLevel } from "../listening/types.ts";
import type { Cue, Estimate, Reading, Setup } from "../messages.ts";
import { INTERVAL_SIGMAS } from "../numbers.ts";
import { headspaceMm } from "../physics/container.ts";
import { capacityG } from "../physics/target.ts";
import type { Health } from "../safety/health.ts";
import { Masking } from "../safety/masking.ts";
import { WINDOW_S } from "../units.ts";
import { type Estimator, hasPersonGivenUp, UNSTEERED, type WindowLevel } from "./estimator.ts";

export class ListeningEstimator implements Estimator {
  readonly #listener: Listener;
  readonly #goal: ReturnType<typeof goalOf>;
  readonly #masking = new Masking("hand");
  #heard: HeardLevel;
  #isFull = false;
  #heardAtS: number | null = null;
  #startedAtS = Infinity;
  #toldToStopAtS = Infinity;
  /** What was to come when they were told to stop. */
  #comingFill = 0;

  constructor(private readonly setup: Setup, private readonly health: Health) {
    const { container, content } = setup;
    const goal = this.#goal = goalOf(setup, { capacityG: capacityG(container, content), isWeighed: false });
    this.#listener = new Listener({ ...asDescribed(setup), targetFill: goal.aimG / goal.capacityG });
    const empty = { fill: 0, fillLow: 0, fillHigh: 0, headspaceMm: headspaceMm(container, 0) };
    this.#heard = { ...empty, pouring: false, pour: 1, hasBegun: false, fillPerS: 0 };
  }

  start(nowS: number): void {
    this.#startedAtS = nowS;
  }

  cue(cue: Cue, nowS: number): void {
    if (cue !== "stop") return;
    this.#toldToStopAtS = nowS;
    this.#comingFill = this.#heard.fillPerS * this.setup.armLagS;
  }

  loudness(levelDb: number): void {
    if (this.#startedAtS === Infinity) return this.#masking.learnQuiet(levelDb);
    this.#masking.hear(levelDb, { isFlowing: this.#heard.pouring || this.#toldToStopAtS < Infinity, isArmStill: true });
    if (this.#masking.isCertain) this.health.raise("too-loud");
  }

  hear(reading: Reading, endS: number): void {
    // The tone for Stop, and the hush after it, sound to a model like the last of a full pour.
    if (!this.health.works("model") || endS > this.#toldToStopAtS) return;
    this.#heard = this.#listener.hear(reading);
    this.#isFull = reading.isFull === true;
    if (this.#heard.pouring) this.#heardAtS = endS;
  }

  tick(nowS: number): Estimate {
    const { capacityG } = this.#goal;
    const { level } = this.level();
    const stoppedS = Math.max(0, nowS - this.#toldToStopAtS);
    const isOver = stoppedS > this.setup.armLagS + 2 * WINDOW_S;
    const flowGPerS = isOver ? 0 : this.#heard.fillPerS * capacityG;
    const fill = Math.min(1, level.fill + this.#comingFill * Math.min(1, stoppedS / this.setup.armLagS));
    return {
      ...UNSTEERED,
      atS: nowS,
      ...level,
      fill,
      fillHigh: Math.max(fill, level.fillHigh),
      ...this.#goal,
      pouredG: fill * capacityG,
      pouredSigmaG: (level.fillHigh - level.fillLow) * capacityG / INTERVAL_SIGMAS,
      progressG: fill * capacityG,
      flowGPerS,
      stillToLandG: flowGPerS * Math.max(0, this.setup.armLagS - stoppedS),
      roomG: (1 - level.fillHigh) * capacityG,
      readG: level.fill * capacityG,
      advice: this.#heard.advice ?? { cue: "pour", reason: null },
      isSettled: isOver,
      isSourceEmpty: hasPersonGivenUp(this.#heardAtS, nowS - this.#startedAtS, nowS),
    };
  }

  level(): WindowLevel {
    const { pouring, fill, fillLow, fillHigh, headspaceMm } = this.#heard;
    const { capacityG } = this.#goal;
    const model = { amountG: fill * capacityG, sigmaG: (fillHigh - fillLow) * capacityG / INTERVAL_SIGMAS, weight: 1 };
    const isFull = this.#isFull || (this.setup.stopRule === "paper" && fill >= this.setup.content.fullFill);
    return { isFull, level: { pouring, fill, fillLow, fillHigh, headspaceMm }, views: { model } };
  }
}
