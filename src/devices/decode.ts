/** Decodes the sound of any audio or video file, as a stream, so that memory does not grow with its length. */
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { InputError } from "../errors.ts";
import { SAMPLE_RATE_HZ } from "../units.ts";
import { type Cutter, ffmpegCommand, piped } from "./ffmpeg.ts";

function explain(path: string, log: string): InputError {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return new InputError(`${path} does not exist. Check its name and folder.`);
  if (stats.isDirectory()) return new InputError(`${path} is a folder. Name the files in it instead.`);
  if (/matches no streams/.test(log)) {
    return new InputError(`${path} has no sound track. Give a file that was recorded with the microphone on.`);
  }
  return new InputError(`${path} cannot be read as audio or video (${log.split(/\n|: /).at(-1)}). Check the file.`);
}

const wholeSamples: Cutter<Float32Array> = (bytes) => {
  const length = bytes.length - bytes.length % 4;
  return length ? { item: new Float32Array(new Uint8Array(bytes.subarray(0, length)).buffer), length } : null;
};

/** A file being decoded. Decoding starts at once, and waits whenever its reader falls behind. */
export interface Decoding extends AsyncIterable<Float32Array> {
  cancel(): void;
}

/** Mono samples at the rate that the models hear. Any fault is thrown to the reader, as an `InputError`. */
export function decodeSound(path: string): Decoding {
  // An absolute path, or ffmpeg would take a name with a colon for a protocol and one with a dash for an option.
  const command = ffmpegCommand().input(resolve(path))
    // The first channel would be silent on some recorders, so all are mixed.
    .outputOptions("-map", "0:a:0", "-ac", "1", "-ar", `${SAMPLE_RATE_HZ}`, "-f", "f32le");
  const { items, cancel } = piped(command, wholeSamples, (log) => explain(path, log), 1 << 20);
  return { cancel, [Symbol.asyncIterator]: () => items };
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
