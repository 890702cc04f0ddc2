import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { METHODS } from "../../models/paper.ts";
import { mismatchOf } from "../../models/model.ts";
import { loadModel, readModel, type StoredModel } from "../../models/store.ts";
import { InputError } from "../errors.ts";
import { activationsOf } from "../evaluation/activations.ts";
import { pooled, summaryOf, summaryRows } from "../evaluation/figures.ts";
import { writeReport } from "../evaluation/report.ts";
import { provenanceOf, type Result, RESULTS_NAME } from "../evaluation/result.ts";
import { scorePaperModel, scorePsnnR } from "../evaluation/score.ts";
import { useTrainingBackend } from "../training/backend.ts";
import { checkWritable } from "../training/places.ts";
import { listPours, matches } from "../training/pour_folder.ts";
import { type LabelledPour, type Labels, type ListedPour, readAll } from "../training/pour_set.ts";
import { idOf } from "../training/split.ts";
import { labelsOf } from "../training/tasks.ts";
import { windowsOf } from "../training/windows.ts";
import { Terminal } from "./terminal.ts";

export interface EvaluateOptions {
  model: string;
  data: string;
  only?: Labels;
  split?: string;
  out?: string;
  with?: string;
  json?: boolean;
}

const warn = (text: string): void => console.error(`warning: ${text}`);

function chosenPours({ name, split: own }: StoredModel, { data, only, split }: EvaluateOptions): ListedPour[] {
  const pours = listPours(data, only);
  const parts = new Map(Object.entries(own ?? {}).flatMap(([part, ids]) => ids.map((id) => [id, part])));
  const partOf = (pour: ListedPour): string => parts.get(idOf(pour)) ?? "";
  // A model that does not list a train split's pours may still have learned from them.
  const isLearned = (pour: ListedPour): boolean =>
    partOf(pour) ? partOf(pour) !== "test" : !own?.test.length && matches(pour.labels, { split: "train" });
  const labelled = pours.filter(({ labels }) => split && matches(labels, { split }));
  const chosen = !split
    ? pours.filter((pour) => !isLearned(pour))
    : labelled.length
    ? labelled
    : pours.filter((pour) => split === "all" || split === partOf(pour));
  if (!chosen.length) {
    const splits = new Set([...labelsOf(pours, "split"), ...pours.map(partOf), "all"].filter(Boolean));
    const cause = split
      ? `${data} has no pours of the split "${split}"`
      : `${name} has learned from every pour in ${data}`;
    throw new InputError(`${cause}. Give other pours, or --split with one of ${[...splits].join(", ")}.`);
  }
  const learned = chosen.filter(isLearned).length;
  if (learned) warn(`${name} has learned from ${learned} of these pours, so its scores are better than it is`);
  return chosen;
}

/** Every label of the tables that these pours have in common. */
function cellOf(pours: LabelledPour[]): Labels {
  const shared = ["container", "content", "pourer"].filter((name) => labelsOf(pours, name).length === 1);
  return Object.fromEntries(shared.map((name) => [name, pours[0].labels[name] ?? ""]));
}

async function resultOf({ name, dir, network, weights, curve }: StoredModel, pours: LabelledPour[]): Promise<Result> {
  const cell = cellOf(pours);
  if (network.architecture === "psnn-r") {
    const sized = pours.filter(({ capacityMl }) => capacityMl);
    if (sized.length && sized.length < pours.length) {
      warn(`${pours.length - sized.length} pours of unknown capacity are left out`);
    }
    const scored = await scorePsnnR(loadModel(dir), sized.length ? sized : pours);
    return { method: "psnn-r", task: "weight", cell, classes: [], pours: scored, modelDir: dir };
  }
  const { architecture: method, task, classes, windowS, trainedFor } = network;
  const mismatches = pours.map(({ container, labels }) =>
    mismatchOf({ name, trainedFor }, { container, content: { name: labels.content } })
  );
  for (const mismatch of new Set(mismatches)) if (mismatch) warn(mismatch);
  const scored = scorePaperModel(network, weights, await windowsOf(pours, METHODS[method].inputs, windowS));
  return {
    method,
    task,
    cell,
    classes,
    pours: scored,
    curve,
    activations: activationsOf(network, weights),
    modelDir: dir,
  };
}

function reproducedIn(dir: string): Result[] {
  try {
    return [...JSON.parse(readFileSync(join(dir, RESULTS_NAME), "utf8"))];
  } catch {
    throw new InputError(`${dir} has no readable ${RESULTS_NAME}. Give --with the folder that reproduce finished in.`);
  }
}

export async function evaluate(options: EvaluateOptions): Promise<number> {
  const model = readModel(options.model);
  const report = options.out ?? join("runs", `${model.name}.html`);
  if (!/\.html?$/i.test(report)) {
    throw new InputError(`The report is one page. Give --out a file, such as ${report}.html.`);
  }
  checkWritable(dirname(report));
  const others = options.with ? reproducedIn(options.with) : [];
  const pours = readAll(chosenPours(model, options));
  await useTrainingBackend("wasm");
  const result = await resultOf(model, pours);
  writeReport(report, others, result);
  const { origin, labels } = provenanceOf(result.pours);
  const lines = [
    `${model.name}, ${result.task}, on ${result.pours.length} ${origin} pours (${
      pooled(result.pours)[0].length
    } windows; labels: ${labels}):`,
    ...summaryRows(result).map(([words, figure]) => `  ${words.padEnd(20)} ${figure}`),
    `Intervals are 95 %, over pours. Wrote ${report}`,
  ];
  new Terminal().print(
    options.json ? JSON.stringify({ model: model.name, ...summaryOf(result), report }) : lines.join("\n"),
  );
  return 0;
}
