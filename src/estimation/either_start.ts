/**
 * A container nearly always starts empty, and now and then does not. One filter cannot believe both, so two run side
 * by side, and the one that has foretold the sensors better is believed.
 */
import type { SourceBelief } from "../messages.ts";
import { sigmoid } from "../numbers.ts";
import type { AmountFilter, Amounts, Sense, StartGuess } from "./amount_filter.ts";
import type { Correction } from "./kalman.ts";

const PREFILLED = { odds: 0.03, fill: 0.3, spread: 0.15 };
/** A start below this share is as likely the model's own bias, which would spoil a scale's precision. */
const LEAST_BELIEVED_START = 0.19;

/** A start below this share still fits above a target of 80 %. */
const LEAST_FEARED_START = 0.15;
const RULED_OUT_SPREADS = 1.2;
const RULED_OUT_LOG_ODDS = 0.7;

export class EitherStart implements AmountFilter {
  readonly #empty: AmountFilter;
  readonly #prefilled: AmountFilter;
  #logOdds = Math.log(PREFILLED.odds);

  constructor(private readonly holdsMl: number, filterFrom: (start: StartGuess) => AmountFilter) {
    this.#empty = filterFrom({ ml: 0, spreadMl: 0 });
    this.#prefilled = filterFrom({ ml: PREFILLED.fill * holdsMl, spreadMl: PREFILLED.spread * holdsMl });
  }

  get amounts(): Amounts {
    return this.#believed.amounts;
  }

  /** The amounts to keep clear of the rim by: the fuller story's, unless it has been all but ruled out. */
  get cautiousAmounts(): Amounts {
    return (sigmoid(this.#logOdds) > 0.2 && this.#startFill > LEAST_FEARED_START ? this.#prefilled : this.#empty)
      .amounts;
  }

  get flowMlPerS(): number {
    return this.#believed.flowMlPerS;
  }

  get source(): SourceBelief | null {
    return this.#believed.source;
  }

  tick(tiltDeg: number): void {
    this.#empty.tick(tiltDeg);
    this.#prefilled.tick(tiltDeg);
  }

  /** A scale is zeroed on what was there, so it has no say in which is believed. */
  weigh(pouredMl: number, spreadMl: number, ageS: number): Correction {
    this.#prefilled.weigh(pouredMl, spreadMl, ageS);
    return this.#empty.weigh(pouredMl, spreadMl, ageS);
  }

  sense(sense: Sense, containedMl: number, spreadMl: number, ageS: number): Correction {
    // The filters take a model's error to be slow, and so learn little from its insisting. But it has itself weighed
    // the chance of an empty start, and each window in which it rules that out counts.
    const { amounts } = this.#empty;
    if (containedMl - amounts.containedMl > RULED_OUT_SPREADS * Math.hypot(spreadMl, amounts.containedSpreadMl)) {
      this.#logOdds += RULED_OUT_LOG_ODDS;
    }
    const [empty, prefilled] = [this.#empty, this.#prefilled].map((filter) =>
      filter.sense(sense, containedMl, spreadMl, ageS)
    );
    this.#logOdds += prefilled.logLikelihood - empty.logLikelihood;
    return this.#believed === this.#empty ? empty : prefilled;
  }

  hearQuiet(): void {
    this.#empty.hearQuiet();
    this.#prefilled.hearQuiet();
  }

  stillToLandMl(tiltDeg: number, comingDeg: number): number {
    return this.#believed.stillToLandMl(tiltDeg, comingDeg);
  }

  get #startFill(): number {
    const { containedMl, pouredMl } = this.#prefilled.amounts;
    return (containedMl - pouredMl) / this.holdsMl;
  }

  get #believed(): AmountFilter {
    return this.#logOdds > 0 && this.#startFill > LEAST_BELIEVED_START ? this.#prefilled : this.#empty;
  }
}
