/** What a `model.json` holds. Nothing here touches a file, so a browser can read one too. */
import * as z from "zod";
import { bandCount, melSettings } from "../../src/signal/features.ts";
import type { SpectrogramSettings } from "../../src/signal/spectrogram.ts";
import { isLevelTask } from "../kinds.ts";
import { paperNetworkSchema } from "../networks/paper/method.ts";
import { METHODS } from "../networks/paper/model.ts";
import { psnnRSchema } from "../networks/psnn_r/description.ts";
import { psnnRShapes } from "../networks/psnn_r/model.ts";
import type { Shapes } from "../networks/weights.ts";
import { format1Schema, fromFormat1 } from "./format_1.ts";

const FORMAT_VERSION = 2;

const networkSchema = z.discriminatedUnion("architecture", [psnnRSchema, paperNetworkSchema]);
const names = z.array(z.string());
const splitSchema = z.object({ train: names, validation: names, test: names });
const curveSchema = z.array(z.object({ setting: z.string(), epoch: z.number(), error: z.number() }));
const manifestSchema = z.object({
  formatVersion: z.literal(FORMAT_VERSION),
  network: networkSchema,
  spectrogram: z.record(z.string(), z.unknown()),
  shapes: z.record(z.string(), z.unknown()),
  weightsSha256: z.string().regex(/^[0-9a-f]{64}$/),
  training: z.object({ split: splitSchema.optional(), curve: curveSchema.optional() }).optional(),
});

/** What there is to know of a network besides its weights. */
export type Network = z.infer<typeof networkSchema>;

/** The error on the validation pours after each epoch, for each setting that was tried. */
export type Curve = z.infer<typeof curveSchema>;

export interface Manifest {
  network: Network;
  weightsSha256: string;
  /** The model's hash is the SHA-256 of this. It is of the network as it was stored, so no migration changes it. */
  identity: string;
  /** Which pours had which part in its making. */
  split?: z.infer<typeof splitSchema>;
  curve?: Curve;
}

/** Its message finishes the words "The model". */
export class UnusableModelError extends Error {
  constructor(why: string, readonly cure = "Restore it, or train it again.") {
    super(why);
  }
}

export const weightsNameOf = (weightsSha256: string): string => `weights-${weightsSha256.slice(0, 12)}.bin`;

export function layoutOf(network: Network): { spectrogram: SpectrogramSettings; shapes: Shapes } {
  return network.architecture === "psnn-r"
    ? { spectrogram: network.audio.spectrogram, shapes: psnnRShapes(network) }
    : { spectrogram: melSettings(network.windowS), shapes: METHODS[network.architecture].shapes(network) };
}

function isWhole(network: Network): boolean {
  if (network.architecture === "psnn-r") return true;
  const { architecture, normalisations, task, trainedFor, windowS } = network;
  return isLevelTask(task) === (trainedFor !== null) &&
    METHODS[architecture].inputs.every((name, i) =>
      [normalisations[i]?.mean, normalisations[i]?.standardDeviation]
        .every((each) => each?.length === bandCount(name, windowS))
    );
}

export function manifestText(network: Network, weightsSha256: string, training: object): string {
  const manifest = { formatVersion: FORMAT_VERSION, network, ...layoutOf(network), weightsSha256, training };
  return `${JSON.stringify(manifest, null, 2)}\n`;
}

function checked<Value>(schema: z.ZodType<Value>, json: unknown): Value {
  const { data, error } = schema.safeParse(json);
  if (error) throw new UnusableModelError(`has a model.json with a wrong "${error.issues[0].path.join(".")}"`);
  return data;
}

const entriesText = (object: object): string =>
  Object.entries(object).map((entry) => JSON.stringify(entry)).sort().join();
const hasSameEntries = (a: object, b: object): boolean => entriesText(a) === entriesText(b);

/** Reads the text of a `model.json` of any format so far. */
export function parseManifest(text: string): Manifest {
  let json;
  try {
    json = JSON.parse(text);
  } catch {
    throw new UnusableModelError("has a model.json that is not JSON");
  }
  if (typeof json?.formatVersion === "number" && json.formatVersion > FORMAT_VERSION) {
    throw new UnusableModelError("is from a newer release", "Upgrade to use it.");
  }
  const old = json?.formatVersion === 1 ? checked(format1Schema, json) : null;
  const { network, spectrogram, shapes, weightsSha256, training } = checked(
    manifestSchema,
    old ? { ...json, ...fromFormat1(old) } : json,
  );
  const layout = layoutOf(network);
  if (!hasSameEntries(spectrogram, layout.spectrogram) || !hasSameEntries(shapes, layout.shapes) || !isWhole(network)) {
    throw new UnusableModelError("has a model.json whose feature settings or layers do not fit its network");
  }
  return { network, weightsSha256, identity: JSON.stringify([old?.network ?? network, weightsSha256]), ...training };
}
