import { runTrial } from "../../actors/trial.ts";
import { useWasmBackend } from "../../models/backend.ts";
import type { Model } from "../../models/model.ts";
import { loadModel } from "../../models/store.ts";
import { InputError } from "../errors.ts";
import { type Sensor, SENSORS, type Setup } from "../messages.ts";
import { CONTENTS } from "../physics/contents.ts";
import { targetFill } from "../physics/target.ts";
import { drawScenario, type Wish } from "../simulator/scenario.ts";
import type { Pace } from "../time/drive.ts";
import { interruptibly } from "./signals.ts";
import { simulatedTrial } from "./simulated_trial.ts";
import { Terminal } from "./terminal.ts";
import { describeSeries, describeTrial, showProgress, TrialNotes, type TrialReport } from "./trial_report.ts";

export interface PourOptions extends Wish {
  use?: Sensor[];
  model: string;
  stop: Setup["stopRule"];
  trials: number;
  seed: number;
  pace?: Pace;
  json?: boolean;
}

function steeringSensors(wanted: Sensor[] | undefined, model: Model): Sensor[] {
  const sensors = wanted ?? (model.trainedFor ? model.inputs : [...SENSORS]);
  if (sensors.some((sensor) => sensor === "scale" || model.inputs.includes(sensor))) return sensors;
  throw new InputError(`${model.name} does not read the camera, so nothing would steer. Add mic or scale to --use.`);
}

export async function pour(options: PourOptions): Promise<number> {
  const seeds = Array.from({ length: options.trials }, (_, i) => options.seed + i);
  // Every trial's target is checked before the first one moves.
  for (const seed of seeds) {
    const { vessel, content } = drawScenario(options, seed);
    targetFill(options.to, vessel.container, CONTENTS[content]);
  }
  await useWasmBackend();
  const model = loadModel(options.model);
  const sensors = steeringSensors(options.use, model);
  const listener = sensors.includes("mic") ? model : null;
  const showsProgress = !options.json && options.trials === 1;
  const pace = options.pace ?? (showsProgress ? "real" : "fast");

  const terminal = new Terminal();
  const steering = sensors.filter((sensor) => sensor !== "camera").map((sensor) =>
    sensor === "mic" ? `mic (${model.name})` : sensor
  );
  const notice = `Simulated rig: no hardware moves. Steered by ${steering.join(" and ")}.`;
  if (options.json) console.error(notice);
  else terminal.print(notice);

  return await interruptibly(async (interrupted) => {
    const reports: TrialReport[] = [];
    for (const seed of seeds) {
      const { setup, rig, world } = simulatedTrial(options, seed, sensors, listener);
      const notes = new TrialNotes();
      const ending = await runTrial(setup, rig, {
        pace,
        interrupted,
        watch: ({ messages$ }) => {
          messages$.subscribe((message) => notes.note(message));
          if (showsProgress) showProgress(terminal, setup, messages$);
        },
      });
      const report = notes.report(seed, setup, ending, world.truth);
      reports.push(report);
      if (options.json) terminal.print(JSON.stringify(report));
      else {terminal.print(
          `${showsProgress ? "\n" : `seed ${seed}, ${report.content} into ${report.container}, `}${
            describeTrial(report)
          }`,
        );}
      if (interrupted.aborted || terminal.isClosed) break;
    }
    if (!options.json && !showsProgress) terminal.print(`\n${describeSeries(reports)}`);
    const isGood = ({ outcome, spilled_g }: TrialReport): boolean => outcome === "reached" && spilled_g === 0;
    return reports.length === seeds.length && reports.every(isGood) ? 0 : 1;
  });
}
