/**
 * Follows a pour from its first flow. The measured tilt drives a model of the source, and each sensor's late, noisy
 * word on the amount corrects that model, so the estimate is of now and not of half a second ago.
 */
import type { Setup, SourceBelief } from "../messages.ts";
import { clamp } from "../numbers.ts";
import { BREAKING_HEAD_MM, headMm, type Lip, lipAt, lipFlowMlPerS } from "../physics/lip.ts";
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
import { type Correction, Kalman, type Vector } from "./kalman.ts";

/** The rest of the state. Ratios are kept as logarithms; a sense's error is in units of its own stated spread. */
const [HELD_ML, LOG_SIZE, LOG_LIP, EXTRA_SCALE_LAG_S] = [2, 3, 4, 7];
const ERROR = { ear: 5, eye: 6 };
const NUDGES = [0.05, 0.05, 0.05, 0.001, 0.001, 0.001, 0.001, 0.005];
/** A stream that has started runs on down to about this head. */
const PARTING_HEAD_MM = 1;
const FORECAST_STEP_S = 0.03;
/** No source pours this fast. Taken back, a flow raises the head that drives it, and would grow without bound. */
const MOST_ML_PER_S = 400;

/** The source at one tick. */
interface Moment {
  lip: Lip;
  isFlowing: boolean;
}

function flowOf(state: Vector, { lip, isFlowing }: Moment): number {
  return isFlowing ? Math.min(MOST_ML_PER_S, lipFlowMlPerS(lip, state[HELD_ML], Math.exp(state[LOG_LIP]))) : 0;
}

/** Lets a state flow for a while, or with a negative time takes the flow back. */
function drain(state: Vector, moment: Moment, durationS: number): void {
  const leavingMl = flowOf(state, moment) * durationS;
  state[HELD_ML] -= leavingMl * Math.exp(-state[LOG_SIZE]);
  state[POURED_ML] += leavingMl;
}

export class FlowFilter implements AmountFilter {
  readonly #kalman: Kalman;
  /** The last two seconds, newest last. */
  readonly #moments: Moment[] = [];

  /** Starts at the tilt of the first flow, which is known to within `doubtDeg`. */
  constructor(private readonly setup: Setup, start: StartGuess, tiltDeg: number, doubtDeg: number) {
    const lip = lipAt(setup, tiltDeg);
    const doubtMl = Math.hypot(lip.retainedMl - lipAt(setup, tiltDeg + doubtDeg).retainedMl, lip.mlPerMm);
    const heldMl = lip.retainedMl + BREAKING_HEAD_MM * lip.mlPerMm;
    this.#kalman = new Kalman([0, start.ml, heldMl, 0, 0, 0, 0, 0], [
      0.3,
      start.spreadMl,
      doubtMl,
      setup.source ? 0.1 : 0.5,
      0.3,
      1,
      1,
      0.12,
    ], NUDGES);
    this.#moments.push({ lip, isFlowing: true });
  }

  get amounts(): Amounts {
    return amountsOf(this.#kalman);
  }

  get flowMlPerS(): number {
    return flowOf(this.#kalman.state, this.#now);
  }

  get source(): SourceBelief {
    const { state } = this.#kalman;
    return { heldMl: state[HELD_ML], sizeRatio: Math.exp(state[LOG_SIZE]), lipRatio: Math.exp(state[LOG_LIP]) };
  }

  tick(tiltDeg: number): void {
    const moment = this.#momentAt(tiltDeg, this.#kalman.state, this.#now);
    if (this.#moments.push(moment) > 2 / TICK_S) this.#moments.shift();
    const kept = Math.exp(-TICK_S / ERROR_MEMORY_S);
    const flow = flowOf(this.#kalman.state, moment);
    // No source is quite a cylinder, and a grain leaves it in bursts.
    const roughness = this.setup.content.reposeDeg ? 6 : 1;
    this.#kalman.predict((state) => {
      drain(state, moment, TICK_S);
      state[ERROR.ear] *= kept;
      state[ERROR.eye] *= kept;
    }, [
      0.02 * flow * roughness * TICK_S,
      0,
      (0.2 + 0.3 * flow) * roughness * TICK_S,
      0,
      0.002 * TICK_S,
      1 - kept ** 2,
      1 - kept ** 2,
      0,
    ]);
  }

  weigh(pouredMl: number, spreadMl: number, ageS: number): Correction {
    return this.#correct(pouredMl, spreadMl, (state) => this.#pouredAgo(state, ageS + state[EXTRA_SCALE_LAG_S]));
  }

  sense(sense: Sense, containedMl: number, spreadMl: number, ageS: number): Correction {
    return this.#correct(
      containedMl,
      0.7 * spreadMl,
      (state) => state[START_ML] + this.#pouredAgo(state, ageS) + spreadMl * state[ERROR[sense]],
    );
  }

  /** Silence is no proof that nothing flows: the tilt says more. */
  hearQuiet(): void {}

  stillToLandMl(tiltDeg: number, comingDeg: number): number {
    const { armLagS, limits } = this.setup;
    const state = this.#kalman.state.slice();
    let moment = this.#now;
    for (
      let timeS = FORECAST_STEP_S / 2;
      timeS < armLagS || (moment.isFlowing && timeS < 3);
      timeS += FORECAST_STEP_S
    ) {
      const turnedDeg = comingDeg * Math.min(1, timeS / armLagS) - limits.returnDegPerS * Math.max(0, timeS - armLagS);
      moment = this.#momentAt(tiltDeg + turnedDeg, state, moment);
      drain(state, moment, FORECAST_STEP_S);
    }
    return state[POURED_ML] - this.#kalman.state[POURED_ML];
  }

  get #now(): Moment {
    return this.#moments[this.#moments.length - 1];
  }

  #momentAt(tiltDeg: number, state: Vector, before: Moment): Moment {
    const lip = lipAt(this.setup, tiltDeg);
    // A stream may restart sooner than the first one began, and it is safer to expect that it does.
    return { lip, isFlowing: headMm(lip, state[HELD_ML]) > (before.isFlowing ? PARTING_HEAD_MM : 2 * PARTING_HEAD_MM) };
  }

  #pouredAgo(now: Vector, ageS: number): number {
    const state = now.slice();
    for (let at = this.#moments.length - 1; at >= 0 && ageS > 0; at--, ageS -= TICK_S) {
      drain(state, this.#moments[at], -Math.min(ageS, TICK_S));
    }
    return state[POURED_ML];
  }

  #correct(measuredMl: number, spreadMl: number, expect: (state: Vector) => number): Correction {
    const correction = this.#kalman.correct(measuredMl, spreadMl, expect);
    // A wild reading must not leave a source that no tilt could steer.
    const { state } = this.#kalman;
    state[LOG_SIZE] = clamp(state[LOG_SIZE], -1.5, 0.7);
    state[LOG_LIP] = clamp(state[LOG_LIP], -1.2, 1);
    state[EXTRA_SCALE_LAG_S] = clamp(state[EXTRA_SCALE_LAG_S], -0.8 * this.setup.lagS.scale, 0.4);
    return correction;
  }
}
