/** Reads and writes the CSV files of a set of pours. */
// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { InputError } from "../errors.ts";

export interface Row {
  /** The file and line, for messages. */
  where: string;
  cells: Record<string, string>;
}

/** Columns are named in lower case. Empty lines are skipped, but still counted. */
export function parseTable(text: string, path: string, required: string[]): Row[] {
  const { data, errors } = Papa.parse<string[]>(text.replace(/\r\n?/g, "\n"), {
    delimiter: Papa.parse(text, { preview: 1, skipEmptyLines: "greedy" }).meta.delimiter,
    // An apostrophe is how a spreadsheet is told that a cell is text.
    transform: (value) => value.trim().replace(/^'(?=[=+\-@])/, ""),
  });
  const whereIs = (index: number): string => `${path}, row ${index + 1}`;
  if (errors.length) throw new InputError(`${whereIs(errors[0].row ?? 0)}: a quote is not closed. Correct the row.`);
  const [header, ...lines] = [...data.entries()].filter(([, values]) => values.some(Boolean));
  const columns = header?.[1].map((name) => name.toLowerCase()) ?? [];
  const missing = required.find((column) => !columns.includes(column));
  if (missing) throw new InputError(`${path} has no column "${missing}". Its first line must name the columns.`);
  const repeated = columns.find((column, i) => column && columns.indexOf(column) < i);
  if (repeated) throw new InputError(`${path} has two columns named "${repeated}". Rename or delete one.`);
  return lines.map(([index, values]) => {
    if (values.slice(columns.length).some(Boolean)) {
      throw new InputError(`${whereIs(index)} has more cells than there are columns. Quote any that holds a comma.`);
    }
    return { where: whereIs(index), cells: Object.fromEntries(columns.map((name, i) => [name, values[i] ?? ""])) };
  });
}

export function numberIn({ where, cells }: Row, column: string, least = -Infinity): number {
  // A decimal comma is read, unless it could be one that parts thousands.
  const text = (cells[column] ?? "").replace(/^([+-]?\d+),(\d{1,2}|\d{4,})$/, "$1.$2");
  const value = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(text) ? Number(text) : NaN;
  if (value >= least && Number.isFinite(value)) return value;
  const range = least > -Infinity ? ` of ${least} or more` : "";
  throw new InputError(`${where}: ${column} is "${cells[column] ?? ""}". Write a number${range}, such as 12.5.`);
}

export function tableText(rows: Record<string, string | number | null | undefined>[]): string {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  // The library's own pattern misses a formula that has a line break in it.
  return `${Papa.unparse(rows, { columns, newline: "\n", escapeFormulae: /^[=+\-@]/ })}\n`;
}
