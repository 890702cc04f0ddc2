/** One page with everything in it: no script, and nothing to fetch. */
import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { replaceFile } from "../files.ts";
import { accuracyOverPour, estimatedAgainstTrue, heatMap, validationCurve, weightConfusion } from "./charts.ts";
import { summaryRows } from "./figures.ts";
import { figure, Html, markup, noData, type Part, table } from "./html.ts";
import { PUBLISHED_II, PUBLISHED_III, PUBLISHED_IV, PUBLISHED_V } from "./published.ts";
import { ABLATIONS, cellName, type Result } from "./result.ts";
import * as tables from "./tables.ts";

const STYLE = new Html(`
body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; max-width: 1280px; padding: 0 1em; color: #1f2328; background: white }
h2 { margin-top: 2em; border-bottom: 1px solid #d0d7de }
.table { overflow: auto; max-height: 90vh; margin: 1em 0 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
caption { text-align: left; font-weight: 600; white-space: nowrap }
th, td { border: 1px solid #d0d7de; padding: .25em .6em; text-align: left }
td { white-space: nowrap }
thead { background: #f6f8fa; position: sticky; top: 0 }
small, figcaption, .none { color: #59636e; font-weight: normal }
figure { display: inline-block; margin: .5em 1em .5em 0; vertical-align: top }
img { max-width: 100% }`);

const BY_REPRODUCE = "reproduce trains the models for this; add its folder with evaluate --with.";
const nameOf = ({ method, task, cell }: Result): string => `${tables.titleOf(method)}, ${task}: ${cellName(cell)}`;

function closeLook(result: Result, isOpen: boolean): Html {
  const { task, curve } = result;
  const weightFigures = (): Part => [
    figure(weightConfusion(result), "Confusion matrix"),
    figure(estimatedAgainstTrue(result), "Estimated against true weight"),
  ];
  return markup`<details ${isOpen && "open"}><summary>${nameOf(result)}</summary>
    ${table(tables.provenance(result), ["Figure", "Value"], summaryRows(result))}
    ${task === "weight" ? weightFigures() : tables.classConfusion(result)}
    ${figure(accuracyOverPour(result), "Accuracy over the course of a pour")}
    ${curve?.some(({ epoch }) => epoch > 1) && figure(validationCurve(result, curve), "Validation error by epoch")}
  </details>`;
}

/** The model under review and the paper's own networks, or failing those whatever there is. */
function closeLooks(results: Result[], lead?: Result): Part {
  const scored = results.filter((result) => tables.isScored(result) && !result.ablation);
  const chosen = scored.filter((result) => result === lead || ["psnn-a", "psnn-av-cat"].includes(result.method));
  return (chosen.length ? chosen : scored).map((result, i) => closeLook(result, i < 2));
}

function activations(results: Result[]): Part {
  const drawn = results.filter(({ activations }) => activations?.length);
  if (!drawn.length) return noData("it takes one of the paper's networks that reads a spectrogram or a picture.");
  return drawn.map((result, i) =>
    markup`<details ${i < 2 && "open"}><summary>${nameOf(result)}</summary>
      ${result.activations!.map(({ label, columns }) => figure(heatMap(columns), label))}</details>`
  );
}

function ablations(results: Result[]): Part {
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
    markup`<li>${reason} <small>(${all.map(({ method, task }) => `${method} ${task}`).join(", ")})</small>`
  );
  return items.length > 0 && markup`<h2>Why cells are empty</h2><ul>${items}</ul>`;
}

/** `lead` is shown first, and in place of any other result for its cell. */
export function writeReport(path: string, others: Result[], lead?: Result): void {
  const results = lead ? [lead, ...others] : others;
  const page = markup`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>PSNN report</title><style>${STYLE}</style>
<h1>PSNN report</h1>
<p>Every figure is over the 0.2 s windows of whole pours. In brackets is its 95 % interval, from resampling the pours; with
only a few pours it is too narrow. Where labels are a straight line, no scale was read and the flow was taken as steady.
The paper's pours are not these, so its figures are a guide and not a match.</p>
<h2>Table I: one pour, window by window</h2>${tables.examplePour(results)}
<h2>Table II: weight and overflow, by method and pourer</h2>${tables.tableII(results)}${PUBLISHED_II}
<h2>Table III: weight, by content</h2>${tables.tableIII(results)}${PUBLISHED_III}
<h2>Table IV: weight, by method and container</h2>${tables.tableIV(results)}${PUBLISHED_IV}
<h2>Table V: naming the content and the container</h2>${tables.tableV(results)}${PUBLISHED_V}
<h2>Confusion matrices, estimated against true weight, and accuracy over a pour</h2>${closeLooks(results, lead)}
<h2>Activation maximisation</h2>
<p>The input that most suggests each class. Pitch or height runs upward; red is more than usual, and blue less.</p>
${activations(results)}
<h2>Ablations</h2>${ablations(results)}
${gaps(results)}
</html>
`;
  mkdirSync(dirname(path), { recursive: true });
  replaceFile(path, page.source);
}
