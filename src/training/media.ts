/** The sound and pictures of labelled pours, from trials and from media files alike. */
import { resolve } from "node:path";
import { decodeInTurn, wholeSound } from "../devices/decode.ts";
import { type Cutter, ffmpegCommand, piped } from "../devices/ffmpeg.ts";
import { InputError, messageOf } from "../errors.ts";
import type { Frame } from "../messages.ts";
import { alignedMedia } from "../recording/export_tracks.ts";
import { isTrialName } from "../recording/folder.ts";
import { openRecording } from "../recording/reader.ts";
import { SAMPLE_RATE_HZ, WINDOW_S } from "../units.ts";
import type { LabelledPour } from "./pour_set.ts";

export interface Media {
  samples: Float32Array;
  /** One for each window, or none at all. */
  frames: (Frame | null)[];
  /** What is still to be cut from them. */
  crop: LabelledPour["crop"];
}

/** A video of any size is decoded to twice the size that the networks keep. */
const [WIDTH, HEIGHT] = [58, 132];

async function videoFrames({ path, crop, row }: LabelledPour): Promise<Frame[]> {
  const filters = [
    `fps=${2 / WINDOW_S}`,
    // The frame in the middle of each window is as old as a live camera's newest.
    "select=mod(n\\,2)",
    ...crop ? [`crop=${crop.width}:${crop.height}:${crop.x}:${crop.y}:exact=1`] : [],
    `scale=${WIDTH}:${HEIGHT}:flags=area`,
  ];
  const command = ffmpegCommand().input(resolve(path)).videoFilters(filters)
    .outputOptions("-map", "0:V:0", "-fps_mode", "passthrough", "-pix_fmt", "gray", "-f", "rawvideo");
  const length = WIDTH * HEIGHT;
  const cut: Cutter<Uint8Array> = (bytes) =>
    bytes.length < length ? null : { item: new Uint8Array(bytes.subarray(0, length)), length };
  const { items } = piped(command, cut, (log) => new Error(log));
  try {
    return await Array.fromAsync(
      items,
      (pixels, i): Frame => ({ type: "frame", atS: (i + 0.5) * WINDOW_S, width: WIDTH, height: HEIGHT, pixels }),
    );
  } catch (error) {
    if (error instanceof InputError) throw error;
    if (messageOf(error).includes("matches no streams")) return [];
    throw new InputError(
      `${row}: the picture of ${path} cannot be read. Check the file, and that the crop fits in it.`,
    );
  }
}

export async function trialMedia({ path, crop }: LabelledPour): Promise<Media> {
  const frames: Media["frames"] = [];
  async function* sound(): AsyncGenerator<Float32Array> {
    for (const piece of alignedMedia(openRecording(path))) {
      if (piece.type === "heard") yield piece.samples;
      else frames.push(piece.frame);
    }
  }
  return { samples: await wholeSound(sound()), frames: frames.some(Boolean) ? frames : [], crop };
}

function checked(pour: LabelledPour, media: Media): [LabelledPour, Media] {
  const lengthS = media.samples.length / SAMPLE_RATE_HZ;
  const lastS = Math.max(pour.endS, pour.fullS ?? 0);
  if (lastS <= lengthS + 0.25 && pour.endS > 0) return [pour, media];
  throw new InputError(
    `${pour.row}: a label is at ${lastS} s, outside the sound, which lasts ${lengthS.toFixed(1)} s. Correct its times.`,
  );
}

/** Each pour with its media, one at a time, so that memory does not grow with their number. */
export async function* withMedia(pours: LabelledPour[], wantsPictures = false): AsyncGenerator<[LabelledPour, Media]> {
  const files = pours.filter(({ path }) => !isTrialName(path));
  for (const pour of pours) if (isTrialName(pour.path)) yield checked(pour, await trialMedia(pour));
  let next = 0;
  for (const [, sound] of decodeInTurn(files.map(({ path }) => path))) {
    const pour = files[next++];
    const samples = await wholeSound(sound);
    yield checked(pour, { samples, frames: wantsPictures ? await videoFrames(pour) : [], crop: undefined });
  }
}
