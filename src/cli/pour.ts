import { existsSync } from "node:fs";
import { useWasmBackend } from "../../models/backend.ts";
import { loadModel } from "../../models/store.ts";
import { InputError } from "../errors.ts";
import type { Sensor, Setup } from "../messages.ts";
import { isTrialName } from "../recording/folder.ts";
import type { Pace } from "../time/drive.ts";
import { type Conduct, conduct } from "./conduct.ts";
import type { DashboardOptions } from "./dashboard_operator.ts";
import type { RigOptions } from "./real_station.ts";
import { interruptibly } from "./signals.ts";
import { simulatedStation, type SimulatorOptions } from "./simulated_station.ts";
import type { Operator, Order, Station } from "./station.ts";
import { terminalOperator } from "./terminal_operator.ts";

export interface PourOptions extends Order, SimulatorOptions, RigOptions, DashboardOptions {
  use?: Sensor[];
  model: string;
  stop: Setup["stopRule"];
  trials: number;
  sounds?: string;
  split?: string;
  record?: string;
  pace?: Pace;
  json?: boolean;
}

/** Gives the exit status: 0 if every trial that was begun reached its target cleanly. */
async function runSeries(station: Station, operator: Operator, how: Omit<Conduct, "watch">): Promise<number> {
  let status = 0;
  for (let order; !how.interrupted.aborted && (order = await operator.nextOrder());) {
    try {
      const trial = await station.prepare(order);
      if (!await operator.confirm(trial)) return 1;
      const report = await conduct(trial, { ...how, watch: (streams, stop) => operator.watch(trial, streams, stop) });
      operator.finish(report);
      if (report.outcome !== "reached" || report.spilled_g) status = 1;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      operator.refuse(error);
    }
  }
  return status;
}

function checkRecordingPlace({ record, trials, ui }: PourOptions): void {
  if (!record || !isTrialName(record)) return;
  if (trials > 1 || ui) throw new InputError(`${record} can hold only one trial. Give --record a folder.`);
  if (existsSync(record)) throw new InputError(`${record} exists, and is never overwritten. Choose another name.`);
}

async function operatorFor(
  station: Station,
  orders: Order[],
  options: PourOptions,
  interrupted: AbortSignal,
): Promise<Operator> {
  if (options.ui) {
    return await (await import("./dashboard_operator.ts")).dashboardOperator(station, orders[0], options, interrupted);
  }
  // Every order is checked before the first one moves.
  for (const order of orders) station.check(order);
  const operator = terminalOperator(station, orders, {
    json: options.json,
    isWatched: station.isReal || orders.length === 1,
  });
  return station.isReal ? (await import("./real_station.ts")).atTheRig(operator, options, interrupted) : operator;
}

export async function pour(options: PourOptions): Promise<number> {
  const { to, container, content, trials, use, stop, json, rig, ui } = options;
  const orders = Array.from({ length: trials }, (_, i): Order => ({ to, container, content, seed: options.seed + i }));
  checkRecordingPlace(options);
  if (options.dryRun && !rig) throw new InputError("--dry-run is for a real arm. Give --rig too.");
  if (options.dryRun) return await (await import("./dry_run.ts")).dryRun(rig!, options);
  if (options.split && !options.sounds) {
    throw new InputError("--split picks among recorded sounds. Give --sounds DIR too.");
  }
  const realSounds = options.sounds
    ? (await import("./real_sounds.ts")).realSounds(options.sounds, options.split)
    : undefined;
  await useWasmBackend();
  const steering = { model: loadModel(options.model), use, stop };
  const pace = options.pace ?? (rig || ui || (trials === 1 && !json) ? "real" : "fast");
  const record = options.record ?? (rig ? "trials" : undefined);
  return await interruptibly(async (interrupted) => {
    await using cleanUp = new AsyncDisposableStack();
    const station = rig
      ? await (await import("./real_station.ts")).openRealStation(rig, steering, options)
      : simulatedStation(steering, { ...options, realSounds });
    cleanUp.defer(() => station.close());
    const operator = await operatorFor(station, orders, options, interrupted);
    cleanUp.defer(() => operator.close());
    return await runSeries(station, operator, { pace, interrupted, record });
  });
}
