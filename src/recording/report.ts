/** The outcome of a trial, as `pour --json` prints it and its recording keeps it. */
import type { Ending, Message, Outcome, Sensor, Setup, State } from "../messages.ts";
import { mean, round } from "../numbers.ts";
import { capacityG, targetG } from "../physics/target.ts";

/** What really happened, which only a simulator knows. It reaches the report and the recording, never the core. */
export interface Truth {
  /** All that has left the source, spills included. */
  pouredG: number;
  /** What the container held at the start. */
  startG: number;
  spilledG: number;
  capacityG: number;
  tiltDeg: number;
}

export interface TrialReport {
  seed: number | null;
  outcome: Outcome;
  reason: string | null;
  model: string | null;
  sensors: Sensor[];
  container: string;
  content: string;
  /** The amount to be added. */
  target_g: number;
  estimated_g: number;
  poured_g: number | null;
  capacity_g: number;
  spilled_g: number | null;
  upright: boolean;
  duration_s: number;
  states: State[];
  warnings: string[];
  recording: string | null;
}

const SETTLED_S = 0.45;

/** Keeps what the report needs of a trial's messages. */
export class TrialNotes {
  readonly #states: State[] = [];
  readonly #warnings: string[] = [];
  readonly #emptyG: number[] = [];
  #lastWeights: { atS: number; weightG: number }[] = [];
  #estimate = { pouredG: 0, progressG: 0 };
  #movedAtS: number | null = null;

  constructor(private readonly setup: Setup) {}

  note(message: Message): void {
    if (message.type === "estimate") this.#estimate = message;
    else if (message.type === "warning") this.#warnings.push(message.reason);
    else if (message.type === "weight") {
      if (this.#movedAtS === null) this.#emptyG.push(message.weightG);
      this.#lastWeights = [...this.#lastWeights.slice(-99), message];
    } else if (message.type === "transition") {
      if (message.state !== this.#states.at(-1)) this.#states.push(message.state);
      if (message.state === "pouring") this.#movedAtS = message.atS;
    }
  }

  /** What the scale showed before Start. */
  get tareG(): number | null {
    return this.#emptyG.length ? mean(this.#emptyG) : null;
  }

  report({ outcome, reason, upright, atS }: Ending, seed: number | null, truth: Truth | null): TrialReport {
    const { setup } = this;
    const pouredG = truth?.pouredG ?? this.#settledG(atS);
    const isLevel = setup.target.unit === "fill" || setup.target.unit === "full";
    const startG = truth?.startG ?? this.#estimate.progressG - this.#estimate.pouredG;
    return {
      seed,
      outcome,
      reason,
      model: setup.model?.name ?? null,
      sensors: setup.sensors,
      container: setup.container.name,
      content: setup.content.name,
      target_g: round(Math.max(0, targetG(setup) - (isLevel ? startG : 0)), 1),
      estimated_g: round(this.#estimate.pouredG, 1),
      poured_g: pouredG === null ? null : round(pouredG, 1),
      capacity_g: round(truth?.capacityG ?? capacityG(setup.container, setup.content), 1),
      spilled_g: truth && round(truth.spilledG, 1),
      upright,
      duration_s: round(atS - (this.#movedAtS ?? atS), 2),
      states: this.#states,
      warnings: this.#warnings,
      recording: null,
    };
  }

  /** Null unless the scale was alive and steady at the end. */
  #settledG(endS: number): number | null {
    const { tareG } = this;
    const newest = this.#lastWeights.at(-1);
    if (tareG === null || !newest || endS - newest.atS > 1.2) return null;
    const from = Math.max(0, this.#lastWeights.findLastIndex(({ atS }) => atS <= newest.atS - SETTLED_S));
    const weightsG = this.#lastWeights.slice(from).map(({ weightG }) => weightG);
    return Math.max(...weightsG) - Math.min(...weightsG) <= 1.2 + this.setup.scaleStepG ? mean(weightsG) - tareG : null;
  }
}
