/**
 * A container nearly always starts empty, and now and then does not. One filter cannot believe both, so two run side
 * by side. Which is believed rests on the model's own word, and on which has foretold the sensors better.
 */
import type { Details, SourceBelief } from "../messages.ts";
import type { AmountFilter, Amounts, Sense, StartGuess } from "./amount_filter.ts";
import type { Correction } from "./kalman.ts";

const PREFILLED = { fill: 0.32, spread: 0.11 };
/** What is left of a sense's evidence. The ear's has been weighed once already, in the model's own word. */
const EVIDENCE_SHARE: Record<Sense, number> = { ear: 0.5, eye: 1 };
/** The word of a model that gives none. */
const USUAL_LOG_ODDS = -2.5;
const FEARED_LOG_ODDS = -0.8;
/**
 * A start that is believed but not sure counts for no more than `fill`, so that an empty container gets not much too
 * little. Each unit of log odds beyond sure adds `fillPerLogOdds`.
 */
const DOUBTFUL_START = { fill: 0.17, sureLogOdds: 3.5, fillPerLogOdds: 0.07 };

export class EitherStart implements AmountFilter {
  readonly #empty: AmountFilter;
  readonly #prefilled: AmountFilter;
  #saidLogOdds = USUAL_LOG_ODDS;
  #saidStartMl = 0;
  #evidence = 0;
  #hasSeen = false;

  constructor(private readonly holdsMl: number, filterFrom: (start: StartGuess) => AmountFilter) {
    this.#empty = filterFrom({ ml: 0, spreadMl: 0 });
    this.#prefilled = filterFrom({ ml: PREFILLED.fill * holdsMl, spreadMl: PREFILLED.spread * holdsMl });
  }

  get amounts(): Amounts {
    if (this.#believed === this.#empty) return this.#empty.amounts;
    const amounts = this.#prefilledAmounts;
    const { fill, sureLogOdds, fillPerLogOdds } = DOUBTFUL_START;
    const mostStartMl = this.holdsMl * (fill + fillPerLogOdds * Math.max(0, this.#logOdds - sureLogOdds));
    return { ...amounts, containedMl: Math.min(amounts.containedMl, amounts.pouredMl + mostStartMl) };
  }

  /** What the container is believed to hold beyond its `amounts`. */
  get doubtedMl(): number {
    return this.#believed === this.#empty ? 0 : this.#prefilledAmounts.containedMl - this.amounts.containedMl;
  }

  /** The amounts to keep clear of the rim by: the fuller story's, unless it is unlikely. */
  get cautiousAmounts(): Amounts {
    return this.#logOdds > FEARED_LOG_ODDS ? this.#prefilledAmounts : this.#empty.amounts;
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

  /** The model's word rests on all that it has heard, so each replaces the last. */
  suspect({ prefilled, startFill }: Details): void {
    this.#saidLogOdds = Math.log((prefilled + 1e-6) / (1 - prefilled + 1e-6));
    this.#saidStartMl = startFill * this.holdsMl;
  }

  sense(sense: Sense, containedMl: number, spreadMl: number, ageS: number): Correction {
    const [empty, prefilled] = [this.#empty, this.#prefilled].map((filter) =>
      filter.sense(sense, containedMl, spreadMl, ageS)
    );
    this.#hasSeen ||= sense === "eye";
    this.#evidence += EVIDENCE_SHARE[sense] * (prefilled.logLikelihood - empty.logLikelihood);
    return this.#believed === this.#empty ? empty : prefilled;
  }

  hearQuiet(): void {
    this.#empty.hearQuiet();
    this.#prefilled.hearQuiet();
  }

  stillToLandMl(tiltDeg: number, comingDeg: number): number {
    return this.#believed.stillToLandMl(tiltDeg, comingDeg);
  }

  /** The filter is held back by what the ear said while it still took the container for empty. The model is not. */
  get #prefilledAmounts(): Amounts {
    const { amounts } = this.#prefilled;
    if (this.#hasSeen) return amounts;
    return { ...amounts, containedMl: Math.max(amounts.containedMl, amounts.pouredMl + this.#saidStartMl) };
  }

  get #logOdds(): number {
    return this.#saidLogOdds + this.#evidence;
  }

  get #believed(): AmountFilter {
    return this.#logOdds > 0 ? this.#prefilled : this.#empty;
  }
}
