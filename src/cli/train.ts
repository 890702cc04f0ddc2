import { createHash } from "node:crypto";
import { basename, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { useWasmBackend } from "../../models/backend.ts";
import { holdsModel, saveModel } from "../../models/store.ts";
import { InputError } from "../errors.ts";
import { round } from "../numbers.ts";
import { Checkpoint } from "../training/checkpoint.ts";
import { freshProgress, takeStep } from "../training/fit.ts";
import { psnnACourse, psnnRCourse } from "../training/lessons.ts";
import { loadNativeTensorflow } from "../training/native.ts";
import { trainingPours } from "../training/pour_set.ts";
import { registerWasmGradients } from "../training/wasm_gradients.ts";
import { interruptibly } from "./signals.ts";
import { bar, Terminal } from "./terminal.ts";

export interface TrainOptions {
  model: "psnn-r" | "psnn-a";
  task?: "fill" | "weight";
  data?: string;
  only?: Record<string, string>;
  noise?: string[];
  simulated?: number;
  steps?: number;
  seed: number;
  out?: string;
  replace?: boolean;
  backend?: "wasm" | "tfjs-node";
  json?: boolean;
}

const KINDS = {
  "psnn-r": { task: "fill", course: psnnRCourse, steps: 24_000, simulatedPours: 2000 },
  "psnn-a": { task: "weight", course: psnnACourse, steps: 600, simulatedPours: 0 },
};
const CHECKPOINT_EVERY_MS = 20_000;

async function useBackend(wanted: TrainOptions["backend"]): Promise<"wasm" | "tfjs-node"> {
  if (wanted !== "wasm" && loadNativeTensorflow()) return "tfjs-node";
  if (wanted === "tfjs-node") throw new InputError("tfjs-node has not been built. Run `deno task native` first.");
  await useWasmBackend();
  registerWasmGradients();
  return "wasm";
}

export async function train(options: TrainOptions): Promise<number> {
  const { model, seed } = options;
  const kind = KINDS[model];
  const steps = options.steps ?? kind.steps;
  const out = options.out ?? join("runs", model);
  if ((options.task ?? kind.task) !== kind.task) {
    throw new InputError(`${model} learns ${kind.task}. Use --task ${kind.task}.`);
  }
  if (options.only && !options.data) throw new InputError("--only picks among recorded pours. Give --data DIR too.");
  if (model === "psnn-a" && (options.noise || options.simulated)) {
    throw new InputError("psnn-a trains on its recordings as they are. Drop --noise and --simulated.");
  }
  if (holdsModel(out) && !options.replace) {
    throw new InputError(`${out} holds a model. Change --out, or add --replace.`);
  }
  const pours = options.data ? trainingPours(options.data, options.only ?? {}) : [];
  const material = {
    pours,
    noisePaths: options.noise ?? [],
    simulatedPours: options.simulated ?? kind.simulatedPours,
    seed,
  };
  const labels = pours.map(({ path, container, startS, endS }) => [basename(path), container, startS, endS]);
  const recipe = {
    model,
    steps,
    seed,
    recordedPours: pours.length,
    labelsSha256: createHash("sha256").update(JSON.stringify(labels)).digest("hex"),
    simulatedPours: material.simulatedPours,
    noises: material.noisePaths.map((path) => basename(path)),
  };
  const checkpoint = new Checkpoint(out, recipe);
  const resumed = checkpoint.read();

  const terminal = new Terminal();
  const tell = (event: object, text: string): void => terminal.print(options.json ? JSON.stringify(event) : text);
  const backend = await useBackend(options.backend);
  tell(
    {
      event: "start",
      model,
      backend,
      recorded_pours: pours.length,
      simulated_pours: recipe.simulatedPours,
      step: resumed?.step ?? 0,
    },
    `${
      resumed ? `Resuming ${model} at step ${resumed.step}` : `Training ${model}`
    } with ${backend}, on ${pours.length} ` +
      `recorded and ${recipe.simulatedPours} simulated pours. Preparing them...`,
  );
  const { network, lesson } = await kind.course(material);
  const progress = resumed ?? freshProgress(lesson.shapes, seed);

  return await interruptibly(async (interrupted) => {
    const began = { atMs: performance.now(), step: progress.step };
    let savedAtMs = -Infinity;
    while (progress.step < steps && !interrupted.aborted) {
      takeStep(lesson, progress, seed, steps);
      const { step, loss } = progress;
      const nowMs = performance.now();
      const leftS = (steps - step) * (nowMs - began.atMs) / (step - began.step) / 1000;
      const line = `${bar(step / steps)} step ${step} of ${steps}, loss ${loss.toFixed(4)}, ${
        Math.ceil(leftS / 60)
      } min left`;
      if (nowMs - savedAtMs >= CHECKPOINT_EVERY_MS) {
        checkpoint.write(progress);
        savedAtMs = nowMs;
        tell({ event: "checkpoint", step, steps, loss: round(loss, 5), left_s: Math.round(leftS) }, line);
      } else if (!options.json) terminal.status(line);
      await setImmediate();
    }
    if (progress.step < steps) {
      checkpoint.write(progress);
      tell(
        { event: "interrupted", step: progress.step },
        `Stopped at step ${progress.step}. The same command resumes.`,
      );
      return 1;
    }
    saveModel(out, network, progress.weights, { ...recipe, backend });
    checkpoint.remove();
    tell({ event: "done", step: steps, loss: round(progress.loss, 5), out }, `Saved. Use it with --model ${out}`);
    return 0;
  });
}
