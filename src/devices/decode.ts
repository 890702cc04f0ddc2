/** Decodes the sound of any audio or video file, as a stream, so that memory does not grow with its length. */
import { Buffer } from "node:buffer";
import { statSync } from "node:fs";
import { resolve } from "node:path";
// @ts-types="@types/fluent-ffmpeg"
import type { FfmpegCommand } from "fluent-ffmpeg";
import { InputError } from "../errors.ts";
import { liveChannel } from "../signal/channels.ts";
import { SAMPLE_RATE_HZ } from "../units.ts";
import { type Cutter, ffmpegCommand, piped } from "./ffmpeg.ts";

const LONGEST_H = 12;
const LARGEST_GB = 100;
const CUT_IT = "Cut out the part with the pour.";
const FEW_BITS = /Audio: (pcm_([su]8|mulaw|alaw)|adpcm)|, u8p?\b|\((\d|1[0-5]) bit\)/;

function explain(path: string, log: string): InputError {
  if (/matches no streams/.test(log)) {
    return new InputError(`${path} has no sound track. Give a file that was recorded with the microphone on.`);
  }
  const error = log.match(/\[(error|fatal)\] .*/g)?.at(-1) ?? log;
  return new InputError(
    `${path} cannot be read as audio or video (${error.split(/\n|[:\]] /).at(-1)}). Check the file.`,
  );
}

function checkFile(path: string): void {
  let stats;
  try {
    stats = statSync(path);
  } catch {
    throw new InputError(`${path} does not exist, or is out of reach. Check its name and folder.`);
  }
  if (stats.isDirectory()) throw new InputError(`${path} is a folder. Name the files in it instead.`);
  if (stats.size > LARGEST_GB * 1e9) throw new InputError(`${path} is larger than ${LARGEST_GB} GB. ${CUT_IT}`);
}

/** What ffmpeg logs of its input before it decodes. Asking ffprobe would cost a second process for each file. */
function accountOf(command: FfmpegCommand): Promise<string> {
  return new Promise((settle) => {
    let log = "";
    command.on("end", () => settle(log)).on("error", () => settle("")).on("stderr", function read(line): void {
      log += `${line}\n`;
      if (!line.includes("Stream mapping:")) return;
      command.off("stderr", read);
      settle(log);
    });
  });
}

/** What ffmpeg's account of its input says that the sound falls short of, if anything. */
function shortfallOf(account: string): string | null {
  const [track = "", rateHz] = /Stream #.*Audio: .*?, (\d+) Hz.*/.exec(account) ?? [];
  if (Number(rateHz) < SAMPLE_RATE_HZ) return `is sampled at ${Number(rateHz) / 1000} kHz`;
  return FEW_BITS.test(track) ? "has fewer than 16 bits a sample" : null;
}

/** Sun's AU is the plainest stream that tells its number of channels: a header of big-endian words, then samples. */
function auCutter(): Cutter<Float32Array> {
  let channels = 0;
  let toMono: ReturnType<typeof liveChannel>;
  return (bytes) => {
    if (!channels) {
      if (bytes.length < 24 || bytes.length < bytes.readUInt32BE(4)) return null;
      toMono = liveChannel(channels = bytes.readUInt32BE(20));
      return { item: new Float32Array(), length: bytes.readUInt32BE(4) };
    }
    const length = bytes.length - bytes.length % (4 * channels);
    if (!length) return null;
    const { buffer } = new Uint8Array(bytes.subarray(0, length));
    Buffer.from(buffer).swap32();
    return { item: toMono(new Float32Array(buffer)), length };
  };
}

/** A file being decoded. Decoding starts at once, and waits whenever its reader falls behind. */
export interface Decoding extends AsyncIterable<Float32Array> {
  cancel(): void;
}

const printWarning = (text: string): void => console.error(`warning: ${text}`);

/** Mono samples at the rate that the models hear. Any fault is thrown to the reader, as an `InputError`. */
export function decodeSound(path: string, warn: (text: string) => void = printWarning): Decoding {
  // An absolute path, or ffmpeg would take a name with a colon for a protocol and one with a dash for an option.
  const command = ffmpegCommand().input(resolve(path)).inputOptions("-v", "level+info", "-hide_banner", "-nostats")
    .outputOptions("-map", "0:a:0", "-ar", `${SAMPLE_RATE_HZ}`, "-c:a", "pcm_f32be", "-f", "au");
  const account = accountOf(command);
  const { items, cancel } = piped(command, auCutter(), (log) => explain(path, log), 1 << 20);
  async function* checked(): AsyncGenerator<Float32Array> {
    try {
      checkFile(path);
      const tooLong = new InputError(`${path} is longer than ${LONGEST_H} hours. ${CUT_IT}`);
      if (Number(/\]\s+Duration: (\d+):/.exec(await account)?.[1]) >= LONGEST_H) throw tooLong;
      const shortfall = shortfallOf(await account);
      if (shortfall) warn(`${path} ${shortfall}, so accuracy suffers. Record at 16 kHz and 16 bits, or better.`);
      // Not every file tells its length.
      let room = LONGEST_H * 3600 * SAMPLE_RATE_HZ;
      for await (const samples of items) {
        if ((room -= samples.length) < 0) throw tooLong;
        yield samples;
      }
    } finally {
      cancel();
    }
  }
  return { cancel, [Symbol.asyncIterator]: checked };
}

/** Starts each file's decoder a few files early, as starting ffmpeg takes longer than hearing a short pour. */
export function* decodeInTurn(paths: string[]): Generator<[path: string, sound: Decoding]> {
  const AHEAD = 2;
  const started = paths.slice(0, AHEAD).map((path) => decodeSound(path));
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
