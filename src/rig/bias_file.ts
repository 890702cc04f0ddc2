/** Keeps how far recent pours ran over their aim, for each kind of pour, from one run of the program to the next. */
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { extname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { REMEMBERED_POURS } from "../control/bias.ts";
import { InputError, messageOf } from "../errors.ts";
import { replaceFile } from "../files.ts";
import type { Setup } from "../messages.ts";
import { capacityG } from "../physics/target.ts";

const FORMAT_VERSION = 1;
const versioned = z.object({ format_version: z.int() });
const schema = versioned.extend({
  pours: z.array(z.object({ kind: z.record(z.string(), z.unknown()), overshoots_g: z.array(z.number()) })),
});
type Pours = z.infer<typeof schema>["pours"];

/** Beside the rig file, which is the user's and is left alone. */
export const biasPathOf = (rigPath: string): string =>
  `${rigPath.slice(0, rigPath.length - extname(rigPath).length)}.bias.json`;

/** A container that is measured again, or a model that is trained again, starts afresh. */
function kindOf({ container, content, sensors, model, pourer }: Setup): Record<string, unknown> {
  return {
    container: container.name,
    content: content.name,
    capacity_g: Math.round(capacityG(container, content)),
    sensors,
    model: model?.hash ?? null,
    pourer,
  };
}

function readPours(path: string): Pours {
  if (!existsSync(path)) return [];
  const refusal = (cause: string, cure: string): InputError =>
    new InputError(`Cannot use the carried bias in ${path}: ${cause}. ${cure}, or delete it to start afresh.`);
  let table: unknown;
  try {
    table = JSON.parse(readFileSync(path, "utf8"));
  } catch (error) {
    throw error instanceof SyntaxError
      ? refusal("it is not JSON", "Restore it")
      : refusal(messageOf(error).split(",")[0], "Make it readable");
  }
  const version = versioned.safeParse(table).data?.format_version ?? FORMAT_VERSION;
  if (version > FORMAT_VERSION) throw refusal(`its format ${version} is newer than this program's`, "Upgrade psnn");
  const { data, error } = schema.safeParse(table);
  if (error) throw refusal(`it is damaged at ${error.issues[0].path.join(".") || "its top"}`, "Restore it");
  return data.pours;
}

const entryIn = (pours: Pours, setup: Setup): Pours[number] | undefined =>
  pours.find(({ kind }) => isDeepStrictEqual(kind, kindOf(setup)));

export function readOvershootsG(path: string, setup: Setup): number[] {
  return entryIn(readPours(path), setup)?.overshoots_g ?? [];
}

/** The file is read afresh, as it may have been deleted or added to during the pour. */
export function addOvershoot(path: string, setup: Setup, overshootG: number): void {
  const pours = readPours(path);
  const entry = entryIn(pours, setup) ?? pours[pours.push({ kind: kindOf(setup), overshoots_g: [] }) - 1];
  entry.overshoots_g = [...entry.overshoots_g, overshootG].slice(-REMEMBERED_POURS);
  const text = JSON.stringify({ format_version: FORMAT_VERSION, pours }, null, 2);
  replaceFile(existsSync(path) ? realpathSync(path) : path, `${text}\n`);
}
