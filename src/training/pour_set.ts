/** Reads a folder of recorded pours: media files, and a `pours.csv` that describes them. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
// @ts-types="@types/papaparse"
import Papa from "papaparse";
import { decodeInTurn, wholeSound } from "../devices/decode.ts";
import { InputError } from "../errors.ts";
import { clamp } from "../numbers.ts";
import { type Container, cup } from "../physics/container.ts";
import { SAMPLE_RATE_HZ } from "../units.ts";

/** A steady pour from empty to full. */
export interface LabelledPour {
  path: string;
  /** Where it is described, for messages. */
  row: string;
  containerName: string;
  /** Null for a bottle or a container of unknown size. */
  container: Container | null;
  startS: number;
  endS: number;
}

type Row = Record<string, string | undefined>;
const REQUIRED_COLUMNS = ["file", "container", "start_s", "end_s"];

/** No scale was recorded and the flow was roughly steady, so the label is a straight line. */
export function fillAt({ startS, endS }: LabelledPour, timeS: number): number {
  return clamp((timeS - startS) / (endS - startS), 0, 1);
}

function pourOf(dir: string, row: Row, where: string): LabelledPour {
  const number = (column: string): number => {
    const value = row[column] ? Number(row[column]) : NaN;
    if (value >= 0 && Number.isFinite(value)) return value;
    throw new InputError(`${where}: ${column} is "${row[column] ?? ""}". Write a number of 0 or more, such as 12.5.`);
  };
  const path = join(dir, row.file ?? "");
  if (!row.file || !existsSync(path)) {
    throw new InputError(`${where}: ${path} does not exist. Restore it or drop the row.`);
  }
  const [startS, endS] = [number("start_s"), number("end_s")];
  if (endS - startS < 0.5) {
    throw new InputError(`${where}: end_s must be at least 0.5 s after start_s. Correct the row.`);
  }
  const containerName = row.container ?? "";
  const isCup = row.shape?.toLowerCase() !== "bottle" && (row.top_mm || row.bottom_mm || row.height_mm);
  const container = isCup ? cup(containerName, number("top_mm"), number("bottom_mm"), number("height_mm")) : null;
  if (container && !(number("top_mm") > 0 && number("height_mm") > 0)) {
    throw new InputError(
      `${where}: top_mm and height_mm must be above 0. Leave all three sizes empty if they are unknown.`,
    );
  }
  return { path, row: where, containerName, container, startS, endS };
}

/** The rows to train on: those of the `train` split, if there are splits, that match every filter. */
export function trainingPours(dir: string, only: Record<string, string>): LabelledPour[] {
  const csvPath = join(dir, "pours.csv");
  if (!existsSync(csvPath)) throw new InputError(`${dir} has no pours.csv. Give a folder of recordings that has one.`);
  const { data, meta } = Papa.parse<Row>(readFileSync(csvPath, "utf8"), {
    header: true,
    skipEmptyLines: "greedy",
    transformHeader: (header) => header.trim().toLowerCase(),
    transform: (value) => value.trim(),
  });
  const columns = meta.fields ?? [];
  const missing = [...REQUIRED_COLUMNS, ...Object.keys(only)].find((column) => !columns.includes(column));
  if (missing) throw new InputError(`${csvPath} has no column "${missing}". Its first line must name the columns.`);
  const filters = Object.entries(columns.includes("split") ? { split: "train", ...only } : only);
  const pours = data.flatMap((row, i) =>
    filters.every(([column, value]) => row[column]?.toLowerCase() === value.toLowerCase())
      ? [pourOf(dir, row, `${csvPath}, pour ${i + 1}`)]
      : []
  );
  if (pours.length) return pours;
  const wanted = filters.map((filter) => filter.join("=")).join(" and ");
  throw new InputError(`${csvPath} has no pours${wanted && ` with ${wanted}`}. Add some, or change --only.`);
}

/** Each pour with its sound, one at a time. */
export async function* withSound(pours: LabelledPour[]): AsyncGenerator<[LabelledPour, Float32Array]> {
  let next = 0;
  for (const [, sound] of decodeInTurn(pours.map(({ path }) => path))) {
    const pour = pours[next++];
    const samples = await wholeSound(sound);
    const lengthS = samples.length / SAMPLE_RATE_HZ;
    if (pour.endS > lengthS + 0.25) {
      throw new InputError(
        `${pour.row}: end_s is ${pour.endS}, but the sound lasts ${lengthS.toFixed(1)} s. Correct the row.`,
      );
    }
    yield [pour, samples];
  }
}
