/** Every belief about a pour: when the flow began, how much has gone, and what is still to come. */
import type { Estimate, Level, Reading, Setup, Tilt, View, Weight, Window } from "../messages.ts";
import { clamp } from "../numbers.ts";
import { capacityMl, headspaceMm } from "../physics/container.ts";
import { fallTimeS } from "../physics/source.ts";
import { TICK_S, WINDOW_S } from "../units.ts";
import { isHeardPouring } from "./ear.ts";
import type { AmountFilter } from "./amount_filter.ts";
import { FlowFilter } from "./flow_filter.ts";
import { HandFilter } from "./hand_filter.ts";
import { Health } from "./health.ts";

/** A 90 % interval is this many standard deviations wide. */
const INTERVAL_SPREADS = 3.29;
const HISTORY_TICKS = 300;
const RATE_TICKS = 10;
/** Less than this is no flow worth waiting for. */
const TRICKLE_ML_PER_S = 0.5;
/** Windows of pouring that make a first flow certain by ear, and of quiet that show it was some other sound. */
const CONFIRMING_WINDOWS = 3;
const REFUTING_WINDOWS = 4;

export class PourEstimator {
  readonly health: Health;
  readonly #holdsMl: number;
  readonly #fallS: number;
  /** One a tick, newest last. */
  readonly #tiltsDeg: number[] = [];
  #tiltDeg = 0;
  #filter: AmountFilter | null = null;
  #startedAtS = Infinity;
  #views: { model?: View; scale?: View } = {};
  #onset = { atS: 0, pouringWindows: 0, quietWindows: 0, isWeighed: false };
  #tare = { sumG: 0, count: 0 };
  #weighedG = 0;
  #reading: Reading | null = null;
  #flowedAtS = 0;
  #notTippedOutAtS = 0;
  #stillToLandMl = 0;

  constructor(private readonly setup: Setup) {
    this.health = new Health(setup);
    this.#holdsMl = capacityMl(setup.container);
    this.#fallS = fallTimeS(setup.gapMm + headspaceMm(setup.container, 0.3));
  }

  start(nowS: number): void {
    this.#startedAtS = nowS;
  }

  tilt(tilt: Tilt): void {
    this.health.onTilt(tilt);
    if (Number.isFinite(tilt.tiltDeg)) this.#tiltDeg = tilt.tiltDeg;
  }

  window(window: Window): void {
    this.health.onWindow(window);
  }

  weigh({ atS, weightG }: Weight, nowS: number): void {
    if (!this.health.works("scale") || !Number.isFinite(weightG)) return;
    const { lagS, scaleStepG, content } = this.setup;
    const tare = this.#tare;
    if (!tare.count || (!this.#canFlow && !this.#filter)) {
      tare.sumG += weightG;
      tare.count++;
      return;
    }
    this.#weighedG = weightG - tare.sumG / tare.count;
    const trueAtS = atS - lagS.scale;
    if (this.#weighedG > 1 + scaleStepG) {
      if (!this.#filter) this.#begin(trueAtS - 0.3, 0.25, nowS);
      this.#onset.isWeighed = true;
    } else if (!this.#onset.isWeighed && trueAtS > this.#onset.atS + 1) this.#filter = null;
    // The jet's push on the pan equals the weight in the air, so a scale shows all that has left the lip.
    const spreadG = Math.hypot(0.3, 0.3 * scaleStepG, 0.04 * (this.#filter?.flowMlPerS ?? 0));
    const weight = this.#filter?.weigh(
      this.#weighedG / content.densityGPerMl,
      spreadG / content.densityGPerMl,
      nowS - trueAtS,
    );
    this.#views = { ...this.#views, scale: { amountG: this.#weighedG, spreadG, weight: weight ?? 0 } };
  }

  hear(reading: Reading, endS: number, nowS: number): void {
    this.health.onReading(reading);
    if (!this.health.works("model")) return;
    this.#reading = reading;
    const { lagS, model, content } = this.setup;
    const leftLipAtS = endS - Math.max(...model!.inputs.map((sensor) => lagS[sensor]), 0) - this.#fallS;
    const width = reading.fillHigh - reading.fillLow;
    const amountMl = reading.fill * this.#holdsMl;
    const spreadMl = this.#holdsMl * Math.max(0.02, width / INTERVAL_SPREADS);
    let weight = 0;
    if (isHeardPouring(reading)) {
      if (!this.#filter && this.#canFlow) this.#begin(leftLipAtS - 0.8 * WINDOW_S, 0.12, nowS);
      this.#onset.pouringWindows++;
      if (width < 1) weight = this.#filter?.hear(amountMl, spreadMl, nowS - leftLipAtS) ?? 0;
    } else {
      const onset = this.#onset;
      const isDoubtful = !onset.isWeighed && onset.pouringWindows < CONFIRMING_WINDOWS;
      if (isDoubtful && ++onset.quietWindows >= REFUTING_WINDOWS) this.#filter = null;
      if (!this.health.works("scale")) this.#filter?.hearQuiet();
    }
    const density = content.densityGPerMl;
    this.#views = { ...this.#views, model: { amountG: amountMl * density, spreadG: spreadMl * density, weight } };
  }

  tick(nowS: number): Estimate {
    const { content, lagS } = this.setup;
    const filter = this.#filter;
    const tiltDeg = this.#tiltDeg;
    if (this.#tiltsDeg.push(tiltDeg) > HISTORY_TICKS) this.#tiltsDeg.shift();
    filter?.tick(tiltDeg);
    this.#stillToLandMl = filter?.stillToLandMl(tiltDeg, this.#degPerS(0)) ?? 0;
    const flowMlPerS = filter?.flowMlPerS ?? 0;
    if (flowMlPerS > TRICKLE_ML_PER_S || this.#stillToLandMl > 0.1) this.#flowedAtS = nowS;
    if (tiltDeg < 91 + content.reposeDeg) this.#notTippedOutAtS = nowS;
    const hasScale = this.health.works("scale");
    const catchUpS = hasScale ? 0.5 + 1.5 * lagS.scale : this.#fallS + WINDOW_S;
    const isSettled = nowS - this.#flowedAtS > catchUpS;
    const density = content.densityGPerMl;
    return {
      type: "estimate",
      atS: nowS,
      ...this.level,
      pouredG: (filter?.pouredMl ?? 0) * density,
      pouredSpreadG: (filter?.pouredSpreadMl ?? 0) * density,
      progressG: (filter?.pouredMl ?? 0) * density,
      flowGPerS: flowMlPerS * density,
      stillToLandG: this.#stillToLandMl * density,
      readG: hasScale ? this.#weighedG : (this.#reading?.fill ?? 0) * this.#holdsMl * density,
      tiltDeg,
      source: filter?.source ?? null,
      isSettled,
      isSourceEmpty: isSettled && nowS - this.#notTippedOutAtS > catchUpS,
    };
  }

  get level(): Level {
    const fill = (this.#filter?.pouredMl ?? 0) / this.#holdsMl;
    const halfWidth = INTERVAL_SPREADS / 2 * (this.#filter?.pouredSpreadMl ?? 0) / this.#holdsMl;
    return {
      pouring: (this.#filter?.flowMlPerS ?? 0) > TRICKLE_ML_PER_S,
      fill: Math.min(1, fill),
      fillLow: clamp(fill - halfWidth, 0, 1),
      fillHigh: Math.min(1, fill + halfWidth),
      headspaceMm: headspaceMm(this.setup.container, fill),
    };
  }

  /** The model hears that the container is full, or it will be once what is on its way has landed. */
  get isFull(): boolean {
    const { fullFill } = this.setup.content;
    const { fill, fillHigh } = this.level;
    const coming = this.#stillToLandMl / this.#holdsMl;
    // A scale cannot know what the container held at the start, so the ear may overrule it, but only when sure.
    const heardFill = this.health.works("model") ? this.#reading?.[this.health.works("scale") ? "fillLow" : "fill"] : 0;
    return this.#reading?.isFull === true || (heardFill ?? 0) >= fullFill || fill + coming >= fullFill ||
      fillHigh + coming >= 0.97;
  }

  get views(): { model?: View; scale?: View } {
    return this.#views;
  }

  /** Nothing leaves an upright source, or a person's before they are asked, whatever is heard. */
  get #canFlow(): boolean {
    return this.setup.pourer === "hand" ? this.#startedAtS < Infinity : this.#tiltDeg > 1.5;
  }

  #degPerS(ticksAgo: number): number {
    const at = (ago: number): number => this.#tiltsDeg[Math.max(0, this.#tiltsDeg.length - 1 - ago)] ?? 0;
    return (at(ticksAgo) - at(ticksAgo + RATE_TICKS)) / (RATE_TICKS * TICK_S);
  }

  /** The first flow is noticed late, so the filter starts back then and catches up. */
  #begin(onsetS: number, doubtS: number, nowS: number): void {
    const ticksAgo = Math.max(1, Math.round((nowS - onsetS) / TICK_S));
    const tiltsDeg = this.#tiltsDeg.slice(-ticksAgo);
    const filter = this.setup.pourer === "hand"
      ? new HandFilter(this.setup)
      : new FlowFilter(this.setup, tiltsDeg[0] ?? 0, doubtS * this.#degPerS(ticksAgo));
    for (const tiltDeg of tiltsDeg) filter.tick(tiltDeg);
    this.#filter = filter;
    this.#onset = { atS: onsetS, pouringWindows: 0, quietWindows: 0, isWeighed: false };
  }
}
