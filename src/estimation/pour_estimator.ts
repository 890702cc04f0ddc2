/** Every belief about a pour: when the flow began, how much has gone, what is still to come, and whom to trust. */
import type { Cue, Estimate, Level, Reading, Setup, Tilt, View, Weight, Window } from "../messages.ts";
import { clamp } from "../numbers.ts";
import { capacityMl, headspaceMm } from "../physics/container.ts";
import { fallTimeS } from "../physics/source.ts";
import { isLevel } from "../physics/target.ts";
import { WINDOW_S } from "../units.ts";
import { type Amounts, POURED_ML } from "./amount_filter.ts";
import { isHeardPouring } from "./ear.ts";
import { EitherStart } from "./either_start.ts";
import { FlowFilter } from "./flow_filter.ts";
import { HandFilter } from "./hand_filter.ts";
import { Health } from "./health.ts";
import { Masking } from "./masking.ts";
import { ScaleWatch } from "./scale_watch.ts";
import { TiltHistory } from "./tilt_history.ts";
import { UnseenFlow } from "./unseen_flow.ts";

/** A 90 % interval is this many standard deviations wide. */
export const INTERVAL_SPREADS = 3.29;
/** Less than this is no flow worth waiting for. */
const TRICKLE_ML_PER_S = 0.5;
/** Windows of pouring that make a first flow certain by ear, and of quiet that show it was some other sound. */
const CONFIRMING_WINDOWS = 5;
const REFUTING_WINDOWS = 4;
/** The level is kept this many standard deviations below the rim. */
const RIM_SPREADS = 2.3;
const FULL_TO_RIM = 0.08;
/** A model whose interval is this wide has lost the pour, and the middle of it means nothing. */
const LOST_WIDTH = 0.62;
/** A chance of pouring that counts once it lasts. */
const FAINT = 0.25;
const NOTHING: Amounts = { pouredMl: 0, pouredSpreadMl: 0, containedMl: 0, containedSpreadMl: 0 };

/** A flow that has been noticed, and what speaks for and against its being real. */
interface Flow {
  filter: EitherStart;
  /** All of it, by the tilt alone. */
  byTilt: UnseenFlow;
  beganAtS: number;
  pouringWindows: number;
  quietWindows: number;
  /** The most that the scale has shown. */
  weighedG: number;
}

const isConfirmed = (flow: Flow): boolean => flow.weighedG > 0 || flow.pouringWindows >= CONFIRMING_WINDOWS;

export class PourEstimator {
  readonly health: Health;
  views: { model?: View; scale?: View } = {};
  readonly #holdsMl: number;
  readonly #fallS: number;
  readonly #tilts = new TiltHistory();
  readonly #scale: ScaleWatch;
  readonly #masking = new Masking();
  readonly #unseen: UnseenFlow;
  #flow: Flow | null = null;
  #commandDeg = 0;
  #hasStarted = false;
  #toldToStopAtS = Infinity;
  #levelDb: number | null = null;
  #reading: Reading | null = null;
  #unsureWindows = 0;
  #heardAtS = -Infinity;
  #busyAtS = 0;
  #notTippedOutAtS = 0;
  #stillToLandMl = 0;

  constructor(private readonly setup: Setup) {
    this.health = new Health(setup);
    this.#holdsMl = capacityMl(setup.container);
    this.#fallS = fallTimeS(setup.gapMm + headspaceMm(setup.container, 0.3));
    this.#scale = new ScaleWatch(setup.scaleStepG);
    this.#unseen = new UnseenFlow(setup);
  }

  start(): void {
    this.#hasStarted = true;
  }

  command(tiltDeg: number): void {
    this.health.onCommand(this.#commandDeg = tiltDeg);
  }

  /** The tone for Stop, and the hush after it, sound to a model like the last of a full pour. */
  cue(cue: Cue, nowS: number): void {
    if (cue === "stop") this.#toldToStopAtS = nowS;
  }

  tilt(tilt: Tilt): void {
    this.health.onTilt(tilt);
    if (Number.isFinite(tilt.tiltDeg)) this.#tilts.deg = tilt.tiltDeg;
  }

  window(window: Window): void {
    this.health.onWindow(window);
    this.#levelDb = window.levelDb;
    if (!this.#hasStarted && window.levelDb !== null) this.#masking.learnQuiet(window.levelDb);
  }

  weigh({ atS, weightG }: Weight, nowS: number): void {
    if (!this.health.works("scale") || !Number.isFinite(weightG)) return;
    const scale = this.#scale;
    if (!this.#hasStarted || !scale.isTared) {
      if (!scale.tare(weightG, atS)) this.health.raise("scale-disturbed");
      return;
    }
    const { lagS, scaleStepG, content: { densityGPerMl } } = this.setup;
    const verdict = scale.read(
      weightG,
      atS,
      this.#flow && {
        addedG: this.#amounts.pouredMl * densityGPerMl,
        doubtG: 10 + 4 * this.#amounts.pouredSpreadMl + 0.5 * this.#flow.filter.flowMlPerS,
      },
    );
    if (verdict === "disturbed") this.health.raise("scale-disturbed");
    if (verdict !== "sound") {
      this.#busyAtS = nowS;
      // A weight that has dropped may be a container that has gone. One that has leapt is more likely a hand.
      if (verdict === "low") this.#unseen.missedByScale();
      return;
    }

    const { addedG, noiseG } = scale;
    const trueAtS = atS - lagS.scale;
    if (addedG > noiseG && this.#canFlow) this.#flow ??= this.#flowSince(trueAtS - 0.3, 0.25, nowS);
    // What the scale does not bear out, and the ear no longer hears, was some other sound or a knock.
    const isStale = this.#flow && trueAtS > this.#flow.beganAtS + 1 && nowS - this.#heardAtS > 3 * WINDOW_S;
    if (this.#flow && (this.#flow.weighedG ? addedG < noiseG / 2 : addedG <= noiseG && isStale)) this.#forgetFlow();
    // The jet's push on the pan equals the weight in the air, so a scale shows all that has left the lip.
    const flow = this.#flow;
    const spreadG = Math.hypot(0.3, 0.3 * scaleStepG, 0.04 * (flow?.filter.flowMlPerS ?? 0));
    const correction = flow?.filter.weigh(addedG / densityGPerMl, spreadG / densityGPerMl, nowS - trueAtS);
    this.views = { ...this.views, scale: { amountG: addedG, spreadG, weight: correction?.gains[POURED_ML] ?? 0 } };
    if (flow && addedG > flow.weighedG + noiseG) {
      flow.weighedG = addedG;
      this.#unseen.vouch(flow.filter.source);
      this.#busyAtS = Math.max(this.#busyAtS, trueAtS);
    }
    this.#unseen.missedByScale();
  }

  hear(heard: Reading, endS: number, nowS: number): void {
    this.health.onReading(heard);
    if (!this.health.works("model")) return;
    const reading = this.#reading = {
      ...heard,
      fillLow: Math.max(0, heard.fillLow - (this.setup.content.foamFill ?? 0)),
    };
    const { lagS, model, content: { densityGPerMl } } = this.setup;
    const leftLipAtS = endS - Math.max(0, ...model!.inputs.map((sensor) => lagS[sensor])) - this.#fallS;
    const width = reading.fillHigh - reading.fillLow;
    const containedMl = reading.fill * this.#holdsMl;
    const spreadMl = this.#holdsMl * Math.max(0.02, width / INTERVAL_SPREADS);
    if (this.#isArmSteeredByEarAlone) this.health.onLoneReading(reading, this.#flow !== null);
    let weight = 0;
    const isLastingDoubt = reading.pouring > FAINT && this.#unsureWindows >= 4;
    const hasStopped = nowS > this.#toldToStopAtS + this.setup.armLagS;
    if (hasStopped || (!isHeardPouring(reading) && !isLastingDoubt)) this.#hearQuiet();
    else if (this.#canFlow) {
      // A faint pour is suspected for some windows before it is believed.
      const unsureS = WINDOW_S * Math.min(8, this.#unsureWindows);
      const flow = this.#flow ??= this.#flowSince(
        leftLipAtS - 0.8 * WINDOW_S - 0.7 * unsureS,
        0.12 + 0.4 * unsureS,
        nowS,
      );
      flow.pouringWindows++;
      if (width < LOST_WIDTH && nowS < this.#toldToStopAtS) {
        weight = flow.filter.hear(containedMl, spreadMl, nowS - leftLipAtS).gains[POURED_ML];
      }
    }
    this.#unsureWindows = reading.pouring > 0.1 && this.#canFlow ? this.#unsureWindows + 1 : 0;
    // Once a flow has begun, a faint sound is enough to show that it goes on.
    if (this.#flow && reading.pouring > FAINT) {
      this.#heardAtS = nowS;
      if (!this.health.works("scale")) this.#unseen.vouch(this.#flow.filter.source);
    }
    this.views = {
      ...this.views,
      model: { amountG: containedMl * densityGPerMl, spreadG: spreadMl * densityGPerMl, weight },
    };
  }

  tick(nowS: number): Estimate {
    const { content: { densityGPerMl, reposeDeg }, lagS, target } = this.setup;
    const filter = this.#flow?.filter;
    const tiltDeg = this.#tilts.deg;
    this.#tilts.tick();
    filter?.tick(tiltDeg);
    this.#unseen.tick(tiltDeg);
    this.#flow?.byTilt.tick(tiltDeg);
    this.#stillToLandMl = filter?.stillToLandMl(tiltDeg, this.#commandDeg - tiltDeg) ?? 0;
    const flowMlPerS = filter?.flowMlPerS ?? 0;
    if (flowMlPerS > TRICKLE_ML_PER_S || this.#stillToLandMl > 0.1) this.#busyAtS = nowS;
    if (tiltDeg < 91 + reposeDeg) this.#notTippedOutAtS = nowS;
    const hasScale = this.health.works("scale");
    const catchUpS = hasScale ? 0.5 + 1.5 * lagS.scale : this.#fallS + WINDOW_S;
    const isSettled = nowS - this.#busyAtS > catchUpS;
    const isUnaccounted = this.#flow !== null && isConfirmed(this.#flow) &&
      (hasScale
        ? this.#unseen.isTooMuchUnweighed(this.#holdsMl - this.#amounts.containedMl)
        : this.#unseen.isTooMuchUnheard(this.#holdsMl));
    const isHeard = nowS - this.#heardAtS < 2 * WINDOW_S;
    if (isUnaccounted && isHeard) this.health.raise("not-arriving");
    const { pouredMl, pouredSpreadMl, containedMl } = this.#amounts;
    return {
      type: "estimate",
      atS: nowS,
      ...this.level,
      pouredG: pouredMl * densityGPerMl,
      pouredSpreadG: pouredSpreadMl * densityGPerMl,
      progressG: (isLevel(target) ? containedMl : pouredMl) * densityGPerMl,
      flowGPerS: flowMlPerS * densityGPerMl,
      stillToLandG: this.#stillToLandMl * densityGPerMl,
      readG: hasScale ? this.#scale.addedG : (this.#reading?.fill ?? 0) * this.#holdsMl * densityGPerMl,
      tiltDeg,
      source: filter?.source ?? null,
      isSettled,
      isMasked: !filter && this.#masking.isSuspected,
      isSourceEmpty: (isUnaccounted && !isHeard && (!hasScale || this.#flow!.weighedG > 0)) ||
        (isSettled && nowS - this.#notTippedOutAtS > catchUpS),
    };
  }

  get level(): Level {
    const { containedMl, containedSpreadMl } = this.#amounts;
    const fill = containedMl / this.#holdsMl;
    const halfWidth = INTERVAL_SPREADS / 2 * containedSpreadMl / this.#holdsMl;
    return {
      pouring: (this.#flow?.filter.flowMlPerS ?? 0) > TRICKLE_ML_PER_S,
      fill: Math.min(1, fill),
      fillLow: clamp(fill - halfWidth, 0, 1),
      fillHigh: Math.min(1, fill + halfWidth),
      headspaceMm: headspaceMm(this.setup.container, fill),
    };
  }

  /** The model says that the container is full, or it may be once what is on its way has landed. */
  get isFull(): boolean {
    const { content: { fullFill }, target, stopRule } = this.setup;
    const reading = this.health.works("model") ? this.#reading : null;
    // The model's plain word ends the paper's tasks. Otherwise it overrules the tilt or the scale only when it is sure.
    const isTakenAtItsWord = !this.health.works("scale") && (target.unit === "full" || stopRule === "paper");
    const readFill = reading?.[isTakenAtItsWord ? "fill" : "fillLow"] ?? 0;
    const { containedMl, containedSpreadMl } = this.#flow?.filter.cautiousAmounts ?? NOTHING;
    const fill = (containedMl + this.#stillToLandMl) / this.#holdsMl;
    const highestFill = fill + RIM_SPREADS * containedSpreadMl / this.#holdsMl;
    // A model that is confidently wrong can talk the filter down, but cannot talk down the source's own shape.
    const tiltFill = this.setup.source && !this.health.works("scale")
      ? (this.#flow?.byTilt.ml ?? 0) / this.#holdsMl
      : 0;
    return reading?.isFull === true || tiltFill >= fullFill + FULL_TO_RIM / 2 || readFill >= fullFill ||
      fill >= fullFill ||
      highestFill >= fullFill + FULL_TO_RIM;
  }

  get #amounts(): Amounts {
    return this.#flow?.filter.amounts ?? NOTHING;
  }

  /** Nothing leaves an upright source, or a person's before they are asked, whatever the sensors say. */
  get #canFlow(): boolean {
    return this.#hasStarted && (this.setup.pourer === "hand" || this.#tilts.deg > 1);
  }

  /** Only then does the source go on tilting for want of a sound. */
  get #isArmSteeredByEarAlone(): boolean {
    const { pourer, model } = this.setup;
    return pourer === "robot" && !this.health.works("scale") && model!.inputs.includes("mic");
  }

  #hearQuiet(): void {
    const flow = this.#flow;
    if (flow && !isConfirmed(flow) && this.#reading!.pouring <= FAINT && ++flow.quietWindows >= REFUTING_WINDOWS) {
      this.#forgetFlow();
    }
    if (this.health.works("scale")) return;
    flow?.filter.hearQuiet();
    if (flow || this.#levelDb === null || !this.#hasStarted || !this.#isArmSteeredByEarAlone) return;
    this.#masking.hear(this.#levelDb, Math.abs(this.#tilts.degPerS()) < 1);
    if (this.#masking.isCertain) this.health.raise("too-loud");
  }

  /** The first flow is noticed late, so the filter starts back then and catches up. */
  #flowSince(beganAtS: number, doubtS: number, nowS: number): Flow {
    const { setup } = this;
    const tiltsDeg = this.#tilts.since(nowS - beganAtS);
    const doubtDeg = doubtS * this.#tilts.degPerS(nowS - beganAtS);
    const filter = new EitherStart(
      this.#holdsMl,
      (start) =>
        setup.pourer === "hand" ? new HandFilter(setup, start) : new FlowFilter(setup, start, tiltsDeg[0], doubtDeg),
    );
    for (const tiltDeg of tiltsDeg) filter.tick(tiltDeg);
    this.#unseen.vouch(filter.source);
    const byTilt = new UnseenFlow(setup);
    byTilt.vouch(filter.source);
    return { filter, byTilt, beganAtS, pouringWindows: 0, quietWindows: 0, weighedG: 0 };
  }

  #forgetFlow(): void {
    this.#flow = null;
    this.#unseen.vouch(null);
  }
}
