/** The sound and pictures of labelled pours, from trials and from media files alike. */
import { buffer } from "node:stream/consumers";
import { resolve } from "node:path";
import { PassThrough } from "node:stream";
import { decodeInTurn, wholeSound } from "../devices/decode.ts";
import { ffmpegCommand } from "../devices/ffmpeg.ts";
import { InputError } from "../errors.ts";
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
  const output = new PassThrough();
  const bytes = buffer(output);
  const log = await new Promise<string>((done) =>
    ffmpegCommand().input(resolve(path)).videoFilters(filters)
      .outputOptions("-map", "0:V:0", "-vsync", "passthrough", "-pix_fmt", "gray", "-f", "rawvideo")
      .on("end", () => done(""))
      .on("error", (error, _output, log) => done(log || error.message))
      .pipe(output, { end: false })
  );
  output.end();
  const pixels = await bytes;
  if (log && !log.includes("matches no streams")) {
    throw new InputError(
      `${row}: the picture of ${path} cannot be read. Check the file, and that the crop fits in it.`,
    );
  }
  return Array.from({ length: pixels.length / (WIDTH * HEIGHT) }, (_, i) => ({
    type: "frame",
    atS: (i + 0.5) * WINDOW_S,
    width: WIDTH,
    height: HEIGHT,
    pixels: pixels.subarray(i * WIDTH * HEIGHT, (i + 1) * WIDTH * HEIGHT),
  }));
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
