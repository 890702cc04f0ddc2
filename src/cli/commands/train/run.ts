import { basename, join } from "node:path";
import type { MethodName, Task } from "../../../../models/kinds.ts";
import { METHODS } from "../../../../models/networks/paper/model.ts";
import type { PsnnRDescription } from "../../../../models/networks/psnn_r/description.ts";
import { holdsModel, readModel, sha256, type StoredModel } from "../../../../models/storage/store.ts";
import { checkWritable, claimFolder } from "../../../dataset/places.ts";
import { listPours } from "../../../dataset/pour_folder.ts";
import { type LabelledPour, type Labels, type ListedPour, readAll } from "../../../dataset/pour_set.ts";
import { idOf, shuffled, splitPours, trainablePours } from "../../../dataset/split.ts";
import { InputError } from "../../../errors.ts";
import { round } from "../../../numbers.ts";
import { type Backend, useTrainingBackend } from "../../../training/backend/select.ts";
import { type Design, designOf, objectionTo, paperPlan, recipeOf } from "../../../training/paper/plan.ts";
import { scopeOf } from "../../../training/paper/tasks.ts";
import { windowsOf } from "../../../training/paper/windows.ts";
import { psnnRPlan } from "../../../training/psnn_r/plan.ts";
import { TimeLeft } from "../../../training/time_left.ts";
import { Trainer, type TrainingPlan } from "../../../training/trainer.ts";
import { interruptibly } from "../../../trial/signals.ts";
import { bar, Terminal } from "../../terminal.ts";
import { adaptationSplit, compare, type Comparison } from "./adaptation.ts";

export interface TrainOptions {
  model: "psnn-r" | MethodName;
  task?: "fill" | Task;
  data?: string;
  only?: Labels;
  pours?: number;
  epochs?: number;
  rates?: number[];
  leadIn?: number;
  steps?: number;
  window?: Design["windowS"];
  normalise: boolean;
  silence?: "in" | "out";
  from?: string;
  noise?: string[];
  unmeasured?: string;
  simulated?: number;
  seed: number;
  out?: string;
  replace?: boolean;
  backend?: Backend;
  json?: boolean;
}

/** A training that has been checked, but for which no sound has been read. */
interface Job {
  recipe: object;
  pours: LabelledPour[];
  simulatedPours: number;
  /** Finishes the words "Training psnn-a with wasm, on". */
  material: string;
  plan(stepsTaken: number): Promise<TrainingPlan>;
  /** For a model that is adapted, once it has been saved. */
  compare?(out: string): Promise<Comparison>;
}

const FROM_NOTHING = { steps: 16_000, simulated: 3000 };
const ADAPTING = { steps: 300, simulated: 0 };

function refuse(options: TrainOptions, names: (keyof TrainOptions)[]): void {
  const given = names.find((name) => options[name] !== undefined);
  if (given) {
    throw new InputError(
      `--${given.replace("In", "-in")} does not apply to ${options.model}. Drop it, or change --model.`,
    );
  }
}

function chosenPours({ data, only = {}, pours: most, seed }: TrainOptions): ListedPour[] {
  const pours = listPours(data!, only);
  // A split tests on the first of this order, so a few pours are never those that a fuller model is tested on.
  const spare = new Set(shuffled(trainablePours(pours, only), seed).reverse().slice(most ?? Infinity));
  return pours.filter((pour) => !spare.has(pour));
}

function modelToAdapt(name: string): StoredModel & { network: PsnnRDescription } {
  const model = readModel(name);
  if (model.network.architecture === "psnn-r") return { ...model, network: model.network };
  throw new InputError(`${model.dir} is one of the paper's models, which learn from nothing. Use --from psnn-r.`);
}

function psnnRJob(options: TrainOptions): Job {
  const { model, data, only = {}, seed, task = "fill", noise: noisePaths = [] } = options;
  refuse(options, ["epochs", "rates", "window", "silence", "leadIn"]);
  if (!options.normalise) throw new InputError("psnn-r has no normalisation to leave out. Drop --no-normalise.");
  if (task !== "fill") throw new InputError(`psnn-r learns fill. Use --task fill, or --model psnn-a for ${task}.`);
  const needing = (["only", "pours", "from"] as const).find((name) => options[name]);
  if (needing && !data) throw new InputError(`--${needing} is for recorded pours. Give --data DIR too.`);
  const from = options.from ? modelToAdapt(options.from) : undefined;
  const usual = from ? ADAPTING : FROM_NOTHING;
  const { steps = usual.steps, simulated: simulatedPours = usual.simulated } = options;
  const split = from
    ? adaptationSplit(listPours(data!, only), { only, most: options.pours, seed })
    : { train: data ? trainablePours(chosenPours(options), only) : [], test: [] };
  const pours = readAll(split.train);
  // A faulty row is refused now, and not after the training.
  const test = readAll(split.test).map(idOf);
  const unmeasuredPours = options.unmeasured ? readAll(trainablePours(listPours(options.unmeasured), {})) : [];
  const labels = [...pours, ...unmeasuredPours].map((
    { path, container, startS, endS },
  ) => [basename(path), container, startS, endS]);
  const train = [...from?.split?.train ?? [], ...pours.map(idOf)];
  return {
    recipe: {
      model,
      steps,
      seed,
      recordedPours: pours.length,
      labelsSha256: sha256(JSON.stringify(labels)),
      unmeasuredPours: unmeasuredPours.map(({ path }) => basename(path)),
      simulatedPours,
      noises: noisePaths.map((path) => basename(path)),
      ...from && { from: from.hash },
      split: { train, validation: [], test },
    },
    pours,
    simulatedPours,
    material: `${pours.length} recorded and ${simulatedPours} simulated pours${
      from ? `, starting from ${from.name} and keeping ${test.length} back` : ""
    }`,
    ...from && { compare: (out) => compare(from, out, split.test) },
    plan: (stepsTaken) =>
      psnnRPlan({ pours, unmeasuredPours, noisePaths, simulatedPours, steps, seed, from }, stepsTaken),
  };
}

function paperJob(options: TrainOptions, model: MethodName): Job {
  const { task = "weight", data, only = {}, seed, silence } = options;
  refuse(options, ["from", "noise", "unmeasured", "simulated"]);
  if (task === "fill") throw new InputError(`Only psnn-r learns fill. Use --task weight with ${model}.`);
  const objection = objectionTo(model, task);
  if (objection) throw new InputError(objection);
  if (!data) throw new InputError(`${model} learns from recorded pours. Give --data DIR.`);
  const hasSilence = silence && silence === "in";
  const design = designOf(model, task, {
    ...options,
    windowS: options.window,
    leadInS: options.leadIn,
    isNormalised: options.normalise,
    hasSilence,
  });
  const split = splitPours(chosenPours(options), only, seed);
  const pours = readAll([...split.train, ...split.validation]);
  // Refuses what it can before any sound is read.
  scopeOf(task, readAll(split.train));
  return {
    recipe: recipeOf(design, split),
    pours,
    simulatedPours: 0,
    material:
      `${split.train.length} pours, with ${split.validation.length} for validation and ${split.test.length} for the test`,
    plan: async () => paperPlan(design, split, await windowsOf(pours, METHODS[model].inputs, design.windowS)),
  };
}

const duration = (seconds: number): string => seconds < 100 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;

export async function train(options: TrainOptions): Promise<number> {
  const { model, json, out = join("runs", model) } = options;
  const refuseToReplace = (): void => {
    if (holdsModel(out) && !options.replace) {
      throw new InputError(`${out} holds a model. Change --out, or add --replace.`);
    }
  };
  refuseToReplace();
  const job = model === "psnn-r" ? psnnRJob(options) : paperJob(options, model);
  checkWritable(out);
  using _claim = claimFolder(out);
  // The run that had the folder may have finished since the first look.
  refuseToReplace();
  const trainer = new Trainer(out, job.recipe);
  const backend = await useTrainingBackend(options.backend);
  const terminal = new Terminal();
  const tell = (event: object, text: string): void => terminal.print(json ? JSON.stringify(event) : text);
  terminal.status("Preparing the pours...");
  const plan = await job.plan(trainer.step);
  const timeLeft = new TimeLeft(plan, trainer.step);
  const lines = job.pours.filter(({ log }) => !log).length;
  tell(
    {
      event: "start",
      model,
      backend,
      recorded_pours: job.pours.length,
      straight_line_pours: lines,
      simulated_pours: job.simulatedPours,
      step: trainer.step,
      left_s: timeLeft.seconds,
    },
    `${
      trainer.step ? `Resuming ${model} at step ${trainer.step}` : `Training ${model}`
    } with ${backend}, on ${job.material}.` +
      (timeLeft.seconds === null ? "" : ` It will take about ${duration(timeLeft.seconds)}.`) +
      (lines
        ? `\nNo scale was read for ${lines} of them, so their labels are a straight line from empty to full.`
        : ""),
  );
  const outcome = await interruptibly((interrupted) =>
    trainer.finish(plan, {
      backend,
      interrupted,
      onStep: ({ step, steps, loss, isSaved }) => {
        if (!steps) return;
        timeLeft.stepped(step);
        const leftS = timeLeft.seconds!;
        const line = `${bar(step / steps)} step ${step} of ${steps}, loss ${loss.toFixed(4)}, ${duration(leftS)} left`;
        if (isSaved) tell({ event: "checkpoint", step, steps, loss: round(loss, 5), left_s: leftS }, line);
        else if (!json) terminal.status(line);
      },
    })
  );
  const { step } = trainer;
  if (!outcome) {
    tell({ event: "interrupted", step }, `Stopped at step ${step}. The same command resumes.`);
    return 1;
  }
  const { loss, chosen } = outcome;
  const choice = chosen && [chosen.setting, chosen.epoch && `epoch ${chosen.epoch}`].filter(Boolean).join(", ");
  const comparison = await job.compare?.(out);
  tell(
    { event: "done", step, loss: round(loss, 5), chosen, out, ...comparison?.event },
    `${choice ? `Validation chose ${choice}. ` : ""}Saved. Use it with --model ${out}${
      comparison ? `\n${comparison.text}` : ""
    }`,
  );
  return 0;
}
