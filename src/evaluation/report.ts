/** One page with everything in it: no script, and nothing to fetch. */
import { mkdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import type { Labels } from "../dataset/pour_set.ts";
import { describeFilter, type Skipped } from "../dataset/pour_folder.ts";
import { replaceFile } from "../files.ts";
import { accuracyOverPour, estimatedAgainstTrue, validationCurve, weightConfusion } from "./charts.ts";
import { summaryRows } from "./figures.ts";
import type { FillScores } from "./fill.ts";
import { heatMap } from "./heat_map.ts";
import { figure, Html, list, markup, noData, type Part, table } from "./html.ts";
import { PUBLISHED_II, PUBLISHED_III, PUBLISHED_IV, PUBLISHED_V } from "./published.ts";
import { ABLATIONS, type Activation, byCell, cellName, type Result } from "./result.ts";
import * as tables from "./tables.ts";

/** What was scored, and what a reader must know before trusting the scores. */
export interface Provenance {
  data: string;
  only?: Labels;
  split?: string;
  warnings: string[];
  skipped: Skipped[];
}

/** The one model that `evaluate` was asked about. */
export interface Lead {
  name: string;
  result: Result;
  fill?: FillScores;
}

const STYLE = new Html(`
* { box-sizing: border-box }
body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; max-width: 1280px; padding: 0 1em; color: #1f2328; background: white; overflow-wrap: break-word }
h1 { font-size: 1.7em; line-height: 1.2 }
h2 { margin-top: 1.8em; border-bottom: 1px solid #d0d7de; font-size: 1.3em }
p, li, dl { max-width: 60em }
dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .1em 1em }
dd { margin: 0 }
summary { cursor: pointer; margin: .5em 0 }
.warning { padding: .1em 1em; border-left: 4px solid #d4a72c; background: #fff8c5 }
.warning ul { padding-left: 1.2em; max-height: 20em; overflow: auto }
.caption { margin: 1em 0 .3em; font-weight: 600 }
.table { overflow: auto; max-height: 90vh; margin-bottom: 1em }
.short .table { max-height: 20em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { border: 1px solid #d0d7de; padding: .25em .6em; text-align: left; vertical-align: top }
td span { white-space: nowrap }
thead { background: #f6f8fa; position: sticky; top: 0; z-index: 1 }
tbody th { position: sticky; left: -1px; background: white }
small, figcaption, dt, .none { color: #59636e; font-weight: normal }
figure { display: inline-block; max-width: 100%; margin: .5em 1.5em .5em 0; vertical-align: top }
figure svg { display: block; max-width: 100%; height: auto }
figcaption { font-size: 13px; width: 0; min-width: 100% }
@media (width < 600px) { table { font-size: 13px } th, td { padding: .25em .35em } }`);

const BY_REPRODUCE = "reproduce trains the models for this; add its folder with evaluate --with.";
const nameOf = ({ method, task, cell }: Result): string => `${tables.titleOf(method)}, ${task}: ${cellName(cell)}`;

function preface({ data, only = {}, split, warnings, skipped }: Provenance, lead?: Lead): Html {
  const facts = {
    "Model": lead && resolve(lead.result.modelDir!),
    "Data": resolve(data),
    "Only": describeFilter(only),
    "Split": split,
    "Scored": lead && tables.provenance(lead.result),
  };
  const items = Object.entries(facts).map(([name, fact]) => fact && markup`<dt>${name}<dd>${fact}`);
  const box = (title: string, lines: string[]): Part =>
    lines.length > 0 && markup`<section class="warning"><p><b>${title}</b></p>${list(lines)}</section>`;
  return markup`<dl>${items}</dl>${box("Warnings", warnings)}
    ${box(`Skipped, as unusable: ${skipped.length}`, skipped.map(({ reason }) => reason))}`;
}

async function closeLook(result: Result): Promise<Html> {
  const { task, curve } = result;
  const shown = (svg: Html, caption: string): Html => figure(svg, caption, nameOf(result));
  const confusion = task === "weight"
    ? [
      shown(await estimatedAgainstTrue(result), "Estimated against true weight"),
      shown(await weightConfusion(result), "Confusion matrix, in the paper's classes of 0.2 oz"),
    ]
    : tables.classConfusion(result);
  const overPour = shown(await accuracyOverPour(result), "Accuracy over the course of a pour");
  const isTrained = curve?.some(({ epoch }) => epoch > 1);
  return markup`${confusion}${overPour}
    ${isTrained && shown(await validationCurve(result, curve!), "Validation error by epoch")}`;
}

const scores = (result: Result): Html =>
  table(
    `${nameOf(result)} (${tables.provenance(result)})`,
    ["Figure", "Value (95 % interval)"],
    summaryRows(result),
  );

/** The paper's own networks, or failing those whatever there is. */
async function closeLooks(results: Result[]): Promise<Part> {
  const scored = results.filter((result) => tables.isScored(result) && !result.ablation);
  const chosen = scored.filter(({ method }) => ["psnn-a", "psnn-av-cat"].includes(method));
  const looks = await Array.fromAsync(
    chosen.length ? chosen : scored,
    async (result, i) => markup`<details ${i < 2 && "open"}><summary>${nameOf(result)}</summary>
      ${scores(result)}${await closeLook(result)}</details>`,
  );
  return looks.length > 0 &&
    markup`<h2>Confusion matrices, estimated against true weight, and accuracy over a pour</h2>${looks}`;
}

const captionOf = ({ label, columns }: Activation): string =>
  columns.flat().some(Boolean) ? label : `${label}: blank, as the network gave no gradient`;

function activations(results: Result[]): Part {
  const drawn = results.filter(({ activations }) => activations?.length);
  if (!drawn.length) return noData("it takes one of the paper's networks that reads a spectrogram or a picture.");
  const maps = drawn.map((result, i) => markup`<details ${i < 2 && "open"}><summary>${nameOf(result)}</summary>
      ${result.activations!.map((each) => figure(heatMap(each), captionOf(each), nameOf(result)))}</details>`);
  return markup`<p>The input that most suggests each class. Pitch or height runs upward.</p>${maps}`;
}

function ablations(results: Result[]): Part {
  if (!results.length) return noData(BY_REPRODUCE);
  const groups = tables.pourerGroups(results);
  return [
    Object.entries(ABLATIONS).map(([name, title]) => {
      const variants = results.filter(({ ablation }) => ablation?.name === name);
      const wanting = name === "microphone"
        ? "it takes pours into one container with two microphones, and reproduce."
        : BY_REPRODUCE;
      return markup`<h3>${title}</h3>${variants.length ? tables.ablationTable(results, variants) : noData(wanting)}`;
    }),
    markup`<h3>Robot against human against combined pours</h3>`,
    groups.length
      ? tables.byPourer(results, groups, ["psnn-a", "psnn-v", "psnn-av-cat"])
      : noData("it takes pours into one container both by robot and by hand, and reproduce."),
  ];
}

function gaps(results: Result[]): Part {
  const reasons = Map.groupBy(
    results.filter(({ missing }) => missing),
    ({ missing, cell }) => `${cellName(cell)}: ${missing}`,
  );
  const items = [...reasons].map(([reason, all]) =>
    markup`${reason} <small>(${all.map(({ method, task }) => `${method} ${task}`).join(", ")})</small>`
  );
  return items.length > 0 && markup`<h2>Why cells are empty</h2>${list(items)}`;
}

/** `lead` is shown first, and in place of any other result for its cells. */
export async function writeReport(path: string, provenance: Provenance, others: Result[], lead?: Lead): Promise<void> {
  const results = [...lead ? byCell(lead.result) : [], ...others];
  const title = lead ? `Report on ${lead.name}` : "PSNN report";
  const page = markup`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>${title}</title><style>${STYLE}</style>
<h1>${title}</h1>
${preface(provenance, lead)}
${
  lead && markup`<h2>Result</h2>${lead.fill && tables.fillTable(lead.fill)}${scores(lead.result)}
      ${await closeLook(lead.result)}`
}
<p>Every figure is over the 0.2 s windows of whole pours. In brackets is its 95 % interval, from resampling the pours; with
only a few pours it is too narrow. Where labels are a straight line, no scale was read and the flow was taken as steady.
The tables below follow the paper's. Its pours are not these, so its figures are a guide and not a match.</p>
<h2>Table I: one pour, window by window</h2><div class="short">${tables.examplePour(results)}</div>
<h2>Table II: weight and overflow, by method and pourer</h2>${tables.tableII(results)}${PUBLISHED_II}
<h2>Table III: weight, by content</h2>${tables.tableIII(results)}${PUBLISHED_III}
<h2>Table IV: weight, by method and container</h2>${tables.tableIV(results)}${PUBLISHED_IV}
<h2>Table V: naming the content and the container</h2>${tables.tableV(results)}${PUBLISHED_V}
${await closeLooks(others)}
<h2>Activation maximisation</h2>${activations([...lead ? [lead.result] : [], ...others])}
<h2>Ablations</h2>${ablations(others)}
${gaps(results)}
</html>
`;
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, page.source);
}
