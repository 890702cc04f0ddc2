/** What `pour` says of a trial, to programs and to people. */
import type { Observable } from "rxjs";
import type { Ending, Estimate, Message, Outcome, Sensor, Setup, State } from "../messages.ts";
import { mean, round } from "../numbers.ts";
import { capacityG, targetG } from "../physics/target.ts";
import type { Truth } from "../simulator/world.ts";
import { bar, percent, type Terminal } from "./terminal.ts";

export interface TrialReport {
  seed: number;
  outcome: Outcome;
  reason: string | null;
  model: string | null;
  sensors: Sensor[];
  container: string;
  content: string;
  target_g: number;
  estimated_g: number;
  poured_g: number;
  capacity_g: number;
  spilled_g: number;
  upright: boolean;
  duration_s: number;
  states: State[];
  recording: null;
}

const grams = (weightG: number): string => `${weightG.toFixed(1)} g`;

/** Keeps what the report needs of a trial's messages. */
export class TrialNotes {
  readonly #states: State[] = [];
  #estimatedG = 0;
  #movedAtS: number | null = null;

  note(message: Message): void {
    if (message.type === "estimate") this.#estimatedG = message.pouredG;
    if (message.type !== "transition") return;
    if (message.state !== this.#states.at(-1)) this.#states.push(message.state);
    if (message.state === "pouring") this.#movedAtS = message.atS;
  }

  report(seed: number, setup: Setup, { outcome, reason, upright, atS }: Ending, truth: Truth): TrialReport {
    return {
      seed,
      outcome,
      reason,
      model: setup.model?.name ?? null,
      sensors: setup.sensors,
      container: setup.container.name,
      content: setup.content.name,
      target_g: round(targetG(setup), 1),
      estimated_g: round(this.#estimatedG, 1),
      poured_g: round(truth.pouredG, 1),
      capacity_g: round(truth.capacityG, 1),
      spilled_g: round(truth.spilledG, 1),
      upright,
      duration_s: round(atS - (this.#movedAtS ?? atS), 2),
      states: this.#states,
      recording: null,
    };
  }
}

/** Prints each transition, and keeps one live line under them. */
export function showProgress(terminal: Terminal, setup: Setup, messages$: Observable<Message>): void {
  const wantedG = targetG(setup);
  const holdsG = capacityG(setup.container, setup.content);
  terminal.print(
    `Pouring ${grams(wantedG)} of ${setup.content.name} into ${setup.container.name} ` +
      `(${percent(wantedG / holdsG)} of its ${Math.round(holdsG)} g).\n`,
  );
  let estimate: Estimate | null = null;
  const line = (atS: number, label: string): string =>
    `${atS.toFixed(1).padStart(5)} s  ${label.padEnd(23)} ${bar((estimate?.pouredG ?? 0) / wantedG)} ` +
    `${grams(estimate?.pouredG ?? 0).padStart(8)}  tilt ${Math.abs(estimate?.tiltDeg ?? 0).toFixed(0).padStart(3)}°`;
  messages$.subscribe((message) => {
    if (message.type === "estimate") estimate = message;
    else if (message.type === "transition") {
      terminal.print(line(message.atS, [message.state, message.step ?? []].flat().join(": ")));
    } else if (message.type === "level") terminal.status(line(message.endS, `  ${grams(estimate?.flowGPerS ?? 0)}/s`));
  });
}

export function describeTrial(report: TrialReport): string {
  const { outcome, reason, target_g, estimated_g, poured_g, spilled_g, duration_s, upright } = report;
  return `${outcome}${reason ? ` (${reason})` : ""}: target ${grams(target_g)}, estimate ${grams(estimated_g)}, ` +
    `truth ${grams(poured_g)}, time ${duration_s.toFixed(1)} s` +
    `${spilled_g ? `, SPILLED ${grams(spilled_g)}` : ""}${upright ? "" : ", NOT UPRIGHT"}`;
}

export function describeSeries(reports: TrialReport[]): string {
  const errorsG = reports.map(({ poured_g, target_g }) => Math.abs(poured_g - target_g));
  const count = (test: (report: TrialReport) => boolean): number => reports.filter(test).length;
  return `${count(({ outcome }) => outcome === "reached")} of ${reports.length} reached, ` +
    `${count(({ spilled_g }) => spilled_g > 0)} spilled; mean error ${grams(mean(errorsG))}, ` +
    `worst ${grams(errorsG.reduce((a, b) => Math.max(a, b)))}; ` +
    `mean time ${mean(reports.map(({ duration_s }) => duration_s)).toFixed(1)} s (simulated)`;
}
