/** Follows a person's pour. There is no tilt to go by, so the flow is taken to wander. */
import type { Setup } from "../messages.ts";
import { capacityMl } from "../physics/container.ts";
import { TICK_S } from "../units.ts";
import {
  type AmountFilter,
  type Amounts,
  amountsOf,
  ERROR_MEMORY_S,
  POURED_ML,
  type Sense,
  START_ML,
  type StartGuess,
} from "./amount_filter.ts";
import { type Correction, Kalman } from "./kalman.ts";

const FLOW_ML_PER_S = 2;
const ERROR = { ear: 3, eye: 4 };
/** People take about this long over a container, whatever its size. */
const USUAL_POUR_S = 9;
/** The ear stalls near the rim, and a pour that is still heard has not. It keeps this share of its mean flow. */
const LEAST_FLOW_SHARE = 0.9;

export class HandFilter implements AmountFilter {
  readonly source = null;
  readonly #kalman: Kalman;
  readonly #usualMlPerS: number;
  #isQuiet = false;
  #isWeighed = false;
  #flowingS = 0;

  constructor(private readonly setup: Setup, start: StartGuess) {
    const holdsMl = capacityMl(setup.container);
    const usual = this.#usualMlPerS = holdsMl / USUAL_POUR_S;
    this.#kalman = new Kalman([0, start.ml, usual, 0, 0], [0.03 * holdsMl, start.spreadMl, 0.6 * usual, 1, 1], [
      0.1,
      0.1,
      0.1,
      0.001,
      0.001,
    ]);
  }

  get amounts(): Amounts {
    return amountsOf(this.#kalman);
  }

  get flowMlPerS(): number {
    const flow = this.#kalman.state[FLOW_ML_PER_S];
    // The scale's own noise reads as a trickle.
    return this.#isQuiet || flow < 0.06 * this.#usualMlPerS ? 0 : flow;
  }

  tick(): void {
    const kept = Math.exp(-TICK_S / ERROR_MEMORY_S);
    const share = this.#isQuiet ? 0 : 1;
    this.#flowingS += share * TICK_S;
    this.#kalman.predict((state) => {
      state[POURED_ML] += share * state[FLOW_ML_PER_S] * TICK_S;
      state[ERROR.ear] *= kept;
      state[ERROR.eye] *= kept;
    }, [0, 0, (0.3 * this.#usualMlPerS) ** 2 * TICK_S, 1 - kept ** 2, 1 - kept ** 2]);
  }

  weigh(pouredMl: number, spreadMl: number, ageS: number): Correction {
    this.#isQuiet = false;
    this.#isWeighed = true;
    return this.#kalman.correct(
      pouredMl,
      spreadMl,
      (state) => state[POURED_ML] - ageS * state[FLOW_ML_PER_S],
    );
  }

  sense(sense: Sense, containedMl: number, spreadMl: number, ageS: number): Correction {
    if (sense === "ear") this.#isQuiet = false;
    const expect = (state: Float64Array): number =>
      state[START_ML] + state[POURED_ML] - ageS * state[FLOW_ML_PER_S] + 0.35 * spreadMl * state[ERROR[sense]];
    const correction = this.#kalman.correct(containedMl, 0.5 * spreadMl, expect);
    const { state } = this.#kalman;
    const leastMlPerS = this.#isWeighed ? -Infinity : LEAST_FLOW_SHARE * state[POURED_ML] / Math.max(1, this.#flowingS);
    state[FLOW_ML_PER_S] = Math.max(state[FLOW_ML_PER_S], leastMlPerS);
    return correction;
  }

  hearQuiet(): void {
    this.#isQuiet = true;
  }

  stillToLandMl(): number {
    return this.flowMlPerS * this.setup.armLagS;
  }
}
