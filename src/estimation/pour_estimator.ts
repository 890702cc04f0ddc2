/** Follows a pour by every sensor that works: feeds the bank of filters, and reads the estimate off it. */
import { goalOf } from "../control/goal.ts";
import type { Cue, Estimate, Level, Reading, Setup, Weight } from "../messages.ts";
import { clamp } from "../numbers.ts";
import { headspaceMm } from "../physics/container.ts";
import { fallTimeS } from "../physics/source.ts";
import { capacityG, isLevel } from "../physics/target.ts";
import type { Health } from "../safety/health.ts";
import { Masking } from "../safety/masking.ts";
import { TICK_S, WINDOW_S } from "../units.ts";
import { Bank, type Step, STEP_S } from "./bank.ts";
import { guessedHypothesis } from "./dead_reckoning.ts";
import { containerOf, diagnose, freestRival, mixtureOf, roomOf } from "./decisions.ts";
import { type Estimator, hasPersonGivenUp, type WindowLevel } from "./estimator.ts";
import { AS_GOOD_AS_EMPTY_FILL, containerPriors, logSum } from "./hypotheses.ts";
import type { Vector } from "./kalman.ts";
import { ModelTrack } from "./model_track.ts";
import { PourerTrack } from "./pourer_track.ts";
import { flowOf, isLaw, lawOf, type Pose, STATE } from "./process.ts";
import { ScaleTrack } from "./scale_track.ts";

const TICKS_PER_STEP = Math.round(STEP_S / TICK_S);
/** Less than this is no flow worth waiting for. */
const TRICKLE_G_PER_S = 0.3;
const STILL_DEG_PER_S = 2;
/** A scale that has not come to rest by then never will. */
const LONGEST_SETTLING_S = 6;

export class PourEstimator implements Estimator {
  readonly #pourer: PourerTrack;
  readonly #scale: ScaleTrack;
  readonly #model: ModelTrack;
  readonly #masking: Masking;
  readonly #fallS: number;
  #bank: Bank;
  #startedAtS = Infinity;
  /** The furthest tilt when the weight last rose. */
  #weighedDeg = 0;
  /** Of each tick since the bank's last step. */
  #poses: Pose[] = [];
  #weighings: Step["weighings"] = [];
  #windowTiltDeg = 0;
  #busyAtS = 0;
  #posterior: ReturnType<PourEstimator["readPosterior"]>;
  #estimate: Estimate;

  constructor(private readonly setup: Setup, private readonly health: Health) {
    this.#pourer = new PourerTrack(setup);
    this.#masking = new Masking(setup.pourer);
    this.#scale = new ScaleTrack(setup);
    this.#fallS = fallTimeS(setup.gapMm + headspaceMm(setup.container, 0.3));
    this.#model = new ModelTrack(setup, health, this.#fallS);
    this.#bank = new Bank(setup, containerPriors(setup, null));
    this.#posterior = this.readPosterior(0);
    this.#estimate = this.#estimated(0);
  }

  start(nowS: number): void {
    const { setup } = this;
    this.#startedAtS = nowS;
    this.#bank = new Bank(setup, containerPriors(setup, this.#scale.startG));
    if (setup.stopRule === "tilt") this.#bank.assume(guessedHypothesis(setup));
    this.#posterior = this.readPosterior(0);
  }

  get #hasStarted(): boolean {
    return this.#startedAtS < Infinity;
  }

  command(tiltDeg: number): void {
    this.#pourer.commandDeg = tiltDeg;
  }

  cue(cue: Cue, nowS: number): void {
    this.#pourer.toldAtS[cue] = nowS;
  }

  tilt(tiltDeg: number): void {
    this.#pourer.measure(tiltDeg);
  }

  weigh({ atS, weightG }: Weight): void {
    if (!this.health.works("scale") || !Number.isFinite(weightG)) return;
    const scale = this.#scale;
    if (!this.#hasStarted || !scale.isTared) {
      const condition = scale.tare(weightG, atS);
      if (condition) this.health.raise(condition);
      // A slow scale may first speak just after Start, and only then tells what the container holds.
      if (this.#hasStarted) this.start(this.#startedAtS);
    } else {
      const hadFallenBack = scale.hasFallenBack;
      this.#weighings.push(scale.read(weightG, atS));
      if (scale.hasFallenBack && !hadFallenBack && !this.#model.isSure) this.#bank.takeBackFlow();
    }
    // A jet on a full container makes the weight rise too.
    if (scale.roseAtS === atS && !this.#posterior.isStalled) this.#weighedDeg = this.#pourer.furthestDeg;
  }

  sound(samples: Float32Array): void {
    this.#model.sound(samples, this.#startedAtS);
  }

  loudness(levelDb: number): void {
    const degPerS = Math.abs(this.#pourer.tiltDeg - this.#windowTiltDeg) / WINDOW_S;
    this.#windowTiltDeg = this.#pourer.tiltDeg;
    if (!this.#hasStarted) return [this.#masking, this.#model.motors].forEach((each) => each.learnQuiet(levelDb));
    this.#model.motors.hear(levelDb, degPerS);
    // A scale tells a pour from a noise by itself.
    const isFlowing = this.#estimate.pouring || this.health.works("scale");
    this.#masking.hear(levelDb, { isFlowing, isArmStill: degPerS < STILL_DEG_PER_S });
    if (this.#masking.isCertain) this.health.raise("too-loud");
  }

  hear(reading: Reading, endS: number): void {
    this.#model.answeredUntilS = endS;
    if (!this.health.works("model") || !this.#hasStarted) return;
    const detection = this.#model.read(reading, endS, endS >= this.#pourer.toldAtS.stop);
    this.#bank.amend(detection, this.#model.levels.filter(({ counts }) => counts));
    this.#posterior = this.readPosterior(this.#estimate.atS);
  }

  tick(nowS: number): Estimate {
    if (this.#poses.push(this.#pourer.tick(nowS)) === TICKS_PER_STEP) this.#step(nowS);
    const estimate = this.#estimate = this.#estimated(nowS);
    this.#raiseConditions(estimate);
    return estimate;
  }

  level(): WindowLevel {
    const { setup: { content: { fullFill }, stopRule }, health } = this;
    const { gains } = this.#bank;
    const { pouring, fill, fillLow, fillHigh, headspaceMm, stillToLandG, capacityG, atS } = this.#estimate;
    const reading = health.works("model") ? this.#model.reading : null;
    const isTakenAtItsWord = stopRule === "paper" && !health.works("scale");
    const isKnown = reading?.isFull === true || (isTakenAtItsWord && (reading?.fill ?? 0) >= fullFill) ||
      fill + stillToLandG / capacityG >= fullFill;
    // A robot first waits, for what it has yet to hear of the last flow.
    const hasWaited = this.setup.pourer === "hand" || atS - this.#busyAtS > this.#fallS + 2 * WINDOW_S;
    const mayBeFull = !isKnown && this.#isNearRim(this.#estimate) && hasWaited;
    const [model, vision] = this.#model.levels.map(({ by, fill, sigmaFill, counts }) => (
      { amountG: fill * capacityG, sigmaG: sigmaFill * capacityG, weight: counts ? gains[by] : 0 }
    ));
    const { addedG: amountG, sigmaG } = this.#scale;
    const views = {
      model,
      vision,
      scale: health.works("scale") ? { amountG, sigmaG, weight: gains.scale } : undefined,
    };
    return { isFull: isKnown || mayBeFull, mayBeFull, level: { pouring, fill, fillLow, fillHigh, headspaceMm }, views };
  }

  #step(nowS: number): void {
    const [pose, weighings] = [this.#poses[TICKS_PER_STEP >> 1], this.#weighings];
    [this.#poses, this.#weighings] = [[], []];
    if (!this.#hasStarted) return;
    this.#bank.step({ atS: nowS, pose, weighings, detections: [], splashAgeS: this.#model.splashAgeS(nowS) });
    this.#posterior = this.readPosterior(nowS);
  }

  /** All that takes the whole bank to tell, and so is read once a step. */
  private readPosterior(nowS: number) {
    const bank = this.#bank;
    return {
      ...containerOf(bank),
      ...mixtureOf(
        bank,
        ({ filter: { state }, driver }) =>
          state[STATE.pouredG] + this.#pourer.stillToLandG(this.#bank.process, state, driver, nowS),
      ),
      ...diagnose(bank, this.setup, {
        weighedG: this.health.works("scale") ? this.#scale.addedG : null,
        isStartWeighed: this.#scale.startG !== null && this.setup.isContainerKnown,
        isHeard: this.#model.heardWindows * WINDOW_S > 2 * this.setup.lagS.scale,
        isSurelyHeard: this.#model.isSure,
        furtherDeg: this.setup.pourer === "hand" ? Infinity : this.#pourer.tiltDeg - this.#weighedDeg,
        pose: this.#pourer.pose,
        nowS,
      }),
      freest: freestRival(bank, this.#pourer.pose, this.health.works("scale")),
      ...roomOf(bank),
      logEvidence: logSum(bank.hypotheses),
    };
  }

  /** The state of a hypothesis now, which is up to a step after its filter's. */
  #stateNow({ filter, driver }: Bank["leader"]): Vector {
    const state = filter.state.slice();
    for (const pose of this.#poses) this.#bank.process.drain(state, driver, pose, TICK_S);
    return state;
  }

  #estimated(nowS: number): Estimate {
    const { setup } = this;
    const { leader, leader: { driver } } = this.#bank;
    const posterior = this.#posterior;
    const { offsetG, sigmaG, startFill, freest, roomG, condition } = posterior;
    const state = this.#stateNow(leader);
    const flowGPerS = flowOf(state, driver, this.#pourer.pose);
    const pouredG = Math.max(0, state[STATE.pouredG] + offsetG);
    const stillToLandG = this.#pourer.stillToLandG(this.#bank.process, state, driver, nowS);
    const hasScale = this.health.works("scale");
    const isSettled = this.#isSettled(state, flowGPerS + stillToLandG - state[STATE.tailG], nowS);
    const hasRunDry = setup.pourer === "hand"
      ? hasPersonGivenUp(pouredG ? this.#busyAtS : null, nowS - this.#startedAtS, nowS)
      : isSettled && nowS - this.#pourer.belowLimitAtS > 1 + 2 * setup.lagS.scale;
    // A container that only sounds larger than it was described is no reason to pour more.
    const describedG = setup.isContainerKnown ? capacityG(setup.container, setup.content) : Infinity;
    const wholeG = Math.min(posterior.capacityG, describedG);
    const isWeighed = hasScale && !(isLevel(setup.target) && posterior.isEstimated);
    const isOnlyHeard = hasScale && !driver && this.health.works("model") && this.#model.heardWindows > 2 &&
      this.#model.reading!.pouring > 0.5;
    const estimate: Estimate = {
      type: "estimate",
      atS: nowS,
      pouredG,
      pouredSigmaG: sigmaG,
      progressG: pouredG + (isLevel(setup.target) ? startFill * wholeG : 0),
      flowGPerS,
      stillToLandG,
      roomG,
      readG: hasScale ? this.#scale.addedG : (this.#model.reading?.fill ?? 0) * wholeG,
      tiltDeg: this.#pourer.tiltDeg,
      law: isLaw(freest.driver) ? lawOf(this.#stateNow(freest), freest.driver, this.#pourer.pose) : null,
      wholeChance: posterior.wholeChance,
      arm: { lagS: this.#pourer.arm.lagS, offsetDeg: this.#pourer.arm.offsetDeg },
      isSettled,
      isStartAssumed: this.#scale.startG === null && (!this.health.works("model") || setup.isLevelInaudible === true),
      isHearing: this.#model.isHearing(nowS),
      mayHaveBegun: this.#model.mayHaveBegun(nowS),
      isStalled: posterior.isStalled ?? false,
      shouldWait: posterior.shouldWait || this.#masking.isSuspected || isOnlyHeard,
      isSourceEmpty: condition === "source-empty" || hasRunDry,
      ...this.#levelAt(startFill + pouredG / wholeG, flowGPerS),
      ...goalOf(setup, { capacityG: wholeG, isWeighed }),
    };
    estimate.shouldWait ||= this.#isNearRim(estimate);
    return estimate;
  }

  /** Whether a spill has become likely, or would by starting the stream again. */
  #isNearRim({ roomG, stillToLandG, flowGPerS, pouredG, capacityG }: Estimate): boolean {
    // `collect --overflow` means to run over.
    return this.setup.stopRule !== "weigh" && pouredG > 0 &&
      roomG <= Math.max(stillToLandG + flowGPerS * WINDOW_S, Math.min(15, capacityG / 20));
  }

  #raiseConditions({ pouredG, stillToLandG, isSettled }: Estimate): void {
    const { setup, health } = this;
    const { condition, startFill, capacityG: estimatedG, logEvidence } = this.#posterior;
    if (!Number.isFinite(pouredG + stillToLandG + estimatedG + logEvidence)) health.raise("amount-lost");
    if (condition && condition !== "source-empty") health.raise(condition);
    if (!isSettled || !pouredG || !isLevel(setup.target)) return;
    if (startFill > AS_GOOD_AS_EMPTY_FILL) health.raise("not-empty");
    const sizeRatio = estimatedG / capacityG(setup.container, setup.content);
    if (setup.isContainerKnown && Math.abs(sizeRatio - 1) > 0.1) health.raise("not-as-described");
  }

  #levelAt(fill: number, flowGPerS: number): Level {
    return {
      pouring: flowGPerS > TRICKLE_G_PER_S,
      fill: clamp(fill, 0, 1),
      fillLow: clamp(Math.min(fill, this.#posterior.fillLow), 0, 1),
      fillHigh: clamp(Math.max(fill, this.#posterior.fillHigh), 0, 1),
      headspaceMm: headspaceMm(this.setup.container, fill),
    };
  }

  /** `streamG` is what a robot's stream gives in the next second and after. */
  #isSettled(state: Vector, streamG: number, nowS: number): boolean {
    const { pourer, armLagS, lagS } = this.setup;
    const hasScale = this.health.works("scale");
    const isReacting = nowS < this.#pourer.toldAtS.stop + armLagS;
    if (pourer === "robot" ? streamG > TRICKLE_G_PER_S : !hasScale && isReacting && this.#model.heardWindows) {
      this.#busyAtS = nowS;
    }
    // A scale's noise reads as a person's trickle, so for them only its rising counts.
    if (pourer === "hand") this.#busyAtS = Math.max(this.#busyAtS, this.#scale.roseAtS - lagS.scale);
    if (pourer === "hand" && nowS < this.#pourer.toldAtS.stop + armLagS + lagS.scale) return false;
    const quietS = nowS - this.#busyAtS;
    if (!hasScale) return quietS > this.#fallS + 2 * WINDOW_S && !this.#masking.isSuspected;
    const hasCaughtUp = quietS > 2 * Math.exp(state[STATE.logScaleLagS]) && state[STATE.tailG] < 2 * TRICKLE_G_PER_S;
    return quietS > LONGEST_SETTLING_S ||
      (hasCaughtUp && this.#bank.leader.knockedAtS === null && this.#scale.isAtRest);
  }
}
