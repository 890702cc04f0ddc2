/** The two tracks of lines: amounts, and tilts. */
import type uPlot from "uplot";
import type { Unit } from "../amounts.ts";
import type { Head, Row } from "../protocol.ts";
import { colour, html } from "./dom.ts";
import { Track } from "./track.ts";
import { DEGREES, figure, MEASURE_NAMES, SENSE_NAMES, shortFigure } from "./words.ts";

interface Line {
  /** Of its colour and its key in the style sheet. */
  name: string;
  /** The bounds of an interval have none. */
  label?: (head: Head) => string;
  of(row: Row, head: Head): number | null;
  width: number;
  dash?: number[];
}

const modelLabel = ({ setup }: Head): string =>
  setup.model?.inputs.map((input) => SENSE_NAMES[input]).join(" + ") ?? "";

/** Later ones are drawn on top. */
const AMOUNTS: Line[] = [
  { name: "estimate", of: (row) => row.high, width: 0 },
  { name: "estimate", of: (row) => row.low, width: 0 },
  { name: "target", label: () => "target", of: (_row, head) => head.goal.value, width: 1, dash: [6, 5] },
  { name: "model", label: modelLabel, of: (row) => row.model, width: 1.5 },
  { name: "eye", label: () => SENSE_NAMES.camera, of: (row) => row.vision, width: 1.5 },
  {
    name: "scale",
    label: ({ goal }) => goal.measure === "holds" ? "scale + start" : "scale",
    of: (row) => row.scale,
    width: 1.5,
  },
  { name: "estimate", label: () => "estimate", of: (row) => row.estimate, width: 2.5 },
  { name: "truth", label: () => "truth", of: (row) => row.truth, width: 1.5, dash: [2, 3] },
];

const TILTS: Line[] = [
  { name: "measured", label: () => "measured", of: (row) => row.tiltDeg, width: 2 },
  { name: "commanded", label: () => "commanded", of: (row) => row.commandDeg, width: 1.5, dash: [4, 3] },
];

export class Lines {
  readonly #track: Track;
  readonly #lines: Line[];
  #unit: Unit = DEGREES;

  constructor(id: "amounts" | "tilts") {
    const isAmounts = id === "amounts";
    this.#lines = isAmounts ? AMOUNTS : TILTS;
    const series = this.#lines.map(({ name, width, dash }) => ({
      stroke: colour(name),
      width,
      dash: dash?.map((length) => length * devicePixelRatio),
      points: { show: false },
    }));
    const bands: uPlot.Band[] = isAmounts ? [{ series: [1, 2], fill: colour("interval") }] : [];
    this.#track = new Track(
      id,
      { series: [{}, ...series], bands },
      { values: (_plot, values) => values.map((value) => shortFigure(value, this.#unit)) },
    );
  }

  draw(head: Head, rows: Row[], spanS: number[], top: number): void {
    this.#unit = this.#lines === AMOUNTS ? head.goal.unit : DEGREES;
    const columns = this.#lines.map(({ of }) => rows.map((row) => of(row, head)));
    this.#track.draw([rows.map(({ atS }) => atS), ...columns], spanS, [0, top]);
  }

  /** Names the lines that have a value in any of `rows`, with their values in `row`. */
  label(head: Head, row: Row | undefined, rows: Row[]): void {
    const keys = this.#lines.flatMap(({ name, label, of, dash }) => {
      if (!label || rows.every((any) => of(any, head) === null)) return [];
      const value = row ? of(row, head) : null;
      const reading = html("b", {}, value === null ? "–" : figure(value, this.#unit));
      return [html("span", { class: `key ${name} ${dash ? "dashed" : ""}` }, `${label(head)} `, reading)];
    });
    const title = this.#lines === AMOUNTS ? MEASURE_NAMES[head.goal.measure] : "Tilt";
    this.#track.legend.replaceChildren(html("h3", {}, title), ...keys);
  }
}
