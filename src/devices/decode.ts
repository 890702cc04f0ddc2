/** Decodes the sound of any audio or video file, as a stream, so that memory does not grow with its length. */
import { Buffer } from "node:buffer";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { PassThrough } from "node:stream";
import { InputError } from "../errors.ts";
import { SAMPLE_RATE_HZ } from "../units.ts";
import { ffmpegCommand, FfmpegMissingError } from "./ffmpeg.ts";

function explain(path: string, error: Error, log: string | null): InputError {
  if (error instanceof FfmpegMissingError) return error;
  if (/matches no streams/.test(log ?? "")) {
    return new InputError(`${path} has no sound track. Give a file that was recorded with the microphone on.`);
  }
  const lastLine = (log || error.message).trim().split("\n").at(-1)!;
  return new InputError(`${path} cannot be read as audio or video (${lastLine.split(": ").at(-1)}). Check the file.`);
}

/** A file being decoded. Decoding starts at once, and waits whenever its reader falls behind. */
export interface Decoding extends AsyncIterable<Float32Array> {
  cancel(): void;
}

/** Mono samples at the rate that the models hear. Any fault is thrown to the reader, as an `InputError`. */
export function decodeSound(path: string): Decoding {
  const bytes = new PassThrough({ highWaterMark: 1 << 20 });
  // An absolute path, or ffmpeg would take a name with a colon for a protocol and one with a dash for an option.
  const command = ffmpegCommand().input(resolve(path))
    // The first channel would be silent on some recorders, so all are mixed.
    .outputOptions("-map", "0:a:0", "-ac", "1", "-ar", `${SAMPLE_RATE_HZ}`, "-f", "f32le");
  let isCancelled = false;
  const outcome = new Promise<InputError | null>((settle) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return settle(new InputError(`${path} does not exist. Check its name and folder.`));
    if (stats.isDirectory()) return settle(new InputError(`${path} is a folder. Name the files in it instead.`));
    command
      // A kill before the process exists does nothing.
      .on("start", () => isCancelled && command.kill("SIGKILL"))
      .on("end", () => settle(null))
      .on("error", (error, _output, log) => settle(explain(path, error, log)))
      .pipe(bytes, { end: false });
  }).finally(() => bytes.end());

  const cancel = (): void => {
    isCancelled = true;
    command.kill("SIGKILL");
    bytes.resume();
  };
  return {
    cancel,
    async *[Symbol.asyncIterator](): AsyncGenerator<Float32Array> {
      let partial = Buffer.alloc(0);
      for await (const chunk of bytes) {
        // A pipe's chunks do not end on samples.
        const all = Buffer.concat([partial, chunk]);
        const samples = new Float32Array(all.length >> 2);
        new Uint8Array(samples.buffer).set(all.subarray(0, samples.byteLength));
        partial = all.subarray(samples.byteLength);
        yield samples;
      }
      const error = await outcome;
      if (error) throw error;
    },
  };
}

/** Starts each file's decoder a few files early, as starting ffmpeg takes longer than hearing a short pour. */
export function* decodeInTurn(paths: string[]): Generator<[path: string, sound: Decoding]> {
  const AHEAD = 2;
  const started = paths.slice(0, AHEAD).map(decodeSound);
  try {
    for (const [i, path] of paths.entries()) {
      if (i + AHEAD < paths.length) started.push(decodeSound(paths[i + AHEAD]));
      yield [path, started[0]];
      started.shift();
    }
  } finally {
    for (const decoding of started) decoding.cancel();
  }
}

export async function wholeSound(sound: AsyncIterable<Float32Array>): Promise<Float32Array> {
  const chunks = await Array.fromAsync(sound);
  const samples = new Float32Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  chunks.reduce((at, chunk) => (samples.set(chunk, at), at + chunk.length), 0);
  return samples;
}
