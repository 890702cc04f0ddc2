/** Decodes the sound of any audio or video file, as a stream, so that memory does not grow with its length. */
import { statSync } from "node:fs";
import { resolve } from "node:path";
// @ts-types="@types/fluent-ffmpeg"
import type { FfmpegCommand } from "fluent-ffmpeg";
import { InputError } from "../errors.ts";
import { SAMPLE_RATE_HZ } from "../units.ts";
import { asAu, auCutter } from "./au.ts";
import { DamageWatch, declaredS, showsDamage } from "./damage.ts";
import { cutUp, ffmpegCommand, outputsOf, piped } from "./ffmpeg.ts";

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

/**
 * What ffmpeg logs of its input before it decodes. Asking ffprobe would cost a second process for each file. The rest
 * of the log goes to `watch`.
 */
export function accountOf(command: FfmpegCommand, watch: DamageWatch): Promise<string> {
  return new Promise((settle) => {
    let log = "";
    command.on("end", () => settle(log)).on("error", () => settle("")).on("stderr", function read(line): void {
      log += `${line}\n`;
      if (!line.includes("Stream mapping:")) return;
      command.off("stderr", read).on("stderr", (line) => watch.read(line));
      settle(log);
    });
  });
}

/** A line for each sound track of an input. */
const tracksIn = (account: string): string[] => account.split(/\] Output #/)[0].match(/Stream #.*: Audio: .*/g) ?? [];

/** What a sound track falls short of, if anything. */
function shortfallOf(track = ""): string | null {
  const rateHz = Number(/, (\d+) Hz/.exec(track)?.[1]);
  if (rateHz < SAMPLE_RATE_HZ) return `is sampled at ${rateHz / 1000} kHz`;
  return FEW_BITS.test(track) ? "has fewer than 16 bits a sample" : null;
}

/** A file being decoded. Decoding starts at once, and waits whenever its reader falls behind. */
export interface Decoding extends AsyncIterable<Float32Array> {
  cancel(): void;
}

/** `shiftsTimes` says that sound is missing from an unknown place, so that the times after it are wrong. */
export type Warn = (text: string, shiftsTimes?: boolean) => void;

export const printWarning: Warn = (text) => console.error(`warning: ${text}`);

export function warnOfShortfall(name: string, account: string, track: number, warn: Warn): void {
  const shortfall = shortfallOf(tracksIn(account)[track]);
  if (shortfall) warn(`${name} ${shortfall}, so accuracy suffers. Record at 16 kHz and 16 bits, or better.`);
}

/** What ffmpeg says of a file, and the sound that it makes of it. */
interface Decoded {
  account: string;
  items: Iterable<Float32Array> | AsyncIterable<Float32Array>;
  watch: DamageWatch;
}

interface Job {
  decoded: Promise<Decoded>;
  cancel(): void;
}

/** Only at this level does it say that it has filled a hole. */
export const LOGGED: string[] = ["-v", "level+verbose", "-hide_banner", "-nostats"];

function decodeAlone(path: string, track = 0): Job {
  // An absolute path, or ffmpeg would take a name with a colon for a protocol and one with a dash for an option.
  const command = ffmpegCommand().input(resolve(path)).inputOptions(...LOGGED).outputOptions(...asAu(0, path, track));
  const watch = new DamageWatch();
  const accounted = accountOf(command, watch);
  const { items, cancel } = piped(command, auCutter(), (log) => explain(path, log), 1 << 20);
  return { decoded: accounted.then((account) => ({ account, items, watch })), cancel };
}

/** From one sample to the next. A dead input's hiss and hum change by less than this, and any pour by more. */
const LIVE_CHANGE = 0.003;

/** A track's largest change, as far as `LIVE_CHANGE`. One that cannot be decoded, such as a phone's spatial one, has 0. */
async function livelinessOf(path: string, track: number): Promise<number> {
  const { decoded, cancel } = decodeAlone(path, track);
  let most = 0;
  try {
    for await (const samples of (await decoded).items) {
      for (let i = 1; i < samples.length; i++) most = Math.max(most, Math.abs(samples[i] - samples[i - 1]));
      if (most >= LIVE_CHANGE) break;
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  } finally {
    cancel();
  }
  return Math.min(most, LIVE_CHANGE);
}

/** The first track that has sound on it, or else the least silent. */
async function liveTrack(path: string, count: number): Promise<number> {
  const found: number[] = [];
  while (found.length < count && found.at(-1) !== LIVE_CHANGE) found.push(await livelinessOf(path, found.length));
  return found.indexOf(Math.max(...found));
}

async function* checked(path: string, job: Job, warn: Warn): AsyncGenerator<Float32Array> {
  try {
    checkFile(path);
    const { account } = await job.decoded;
    const tooLong = (): InputError => new InputError(`${path} is longer than ${LONGEST_H} hours. ${CUT_IT}`);
    if (declaredS(account) >= LONGEST_H * 3600) throw tooLong();
    const tracks = tracksIn(account);
    const track = tracks.length > 1 && isPlainFile(path) ? await liveTrack(path, tracks.length) : 0;
    if (track) {
      warn(`${path} has a silent first sound track, so track ${track + 1} is heard.`);
      job.cancel();
      job = decodeAlone(path, track);
    }
    warnOfShortfall(path, account, track, warn);
    const { items, watch } = await job.decoded;
    // Not every file tells its length.
    let room = LONGEST_H * 3600 * SAMPLE_RATE_HZ;
    for await (const samples of items) {
      if ((room -= samples.length) < 0) throw tooLong();
      watch.hear(samples);
      yield samples;
    }
    const flaw = watch.flawOf(account, isPlainFile(path) ? path : null);
    if (flaw) warn(`${path} ${flaw.text}`, flaw.shiftsTimes);
  } finally {
    job.cancel();
  }
}

/** Mono samples at the rate that the models hear. Any fault is thrown to the reader, as an `InputError`. */
export function decodeSound(path: string, warn = printWarning): Decoding {
  const alone = decodeAlone(path);
  return { cancel: alone.cancel, [Symbol.asyncIterator]: () => checked(path, alone, warn) };
}

const MOST_TOGETHER = 24;
/** Half a minute of stereo. A longer sound is not held in memory, but decoded again by itself. */
const MOST_HELD_BYTES = 1 << 22;

/** One ffmpeg for all. It leaves out any that is too long, and after any damage all, so that each can name its own. */
async function decodeTogether(paths: string[], signal: AbortSignal): Promise<Map<string, Decoded>> {
  const ran = await outputsOf(
    [...LOGGED, ...paths.flatMap((path) => ["-i", resolve(path)])],
    paths.map((path, i) => [...asAu(i, path), "-fs", `${MOST_HELD_BYTES}`]),
    signal,
  );
  if (!ran || showsDamage(ran.log)) return new Map();
  // An input's account begins with the warnings from its opening, and ends with its streams.
  const accounts = ran.log.match(/[^]*?^\[info\] Input #[^]*?(?=^(?!\[info\] +\s))/gmy) ?? [];
  return new Map(
    ran.outputs.flatMap((bytes, i) =>
      bytes.length < MOST_HELD_BYTES && accounts.length === paths.length
        ? [[paths[i], { account: accounts[i], items: cutUp(bytes, auCutter()), watch: new DamageWatch() }]]
        : []
    ),
  );
}

/** Whether a file can be read twice, as a pipe cannot. */
function isPlainFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** Each file's sound. Starting ffmpeg takes longer than hearing a short pour, so one serves many, and starts early. */
export function* decodeInTurn(
  paths: string[],
  warn = printWarning,
): Generator<[path: string, sound: AsyncIterable<Float32Array>]> {
  const ended = new AbortController();
  const batchAt = (from: number): Promise<Map<string, Decoded>> => {
    const plain = [...new Set(paths.slice(from, from + MOST_TOGETHER))].filter(isPlainFile);
    return plain.length > 1 ? decodeTogether(plain, ended.signal) : Promise.resolve(new Map());
  };
  async function* soundOf(path: string, batch: ReturnType<typeof batchAt>): AsyncGenerator<Float32Array> {
    const held = await batch;
    const decoded = held.get(path);
    held.delete(path);
    yield* checked(
      path,
      decoded ? { decoded: Promise.resolve(decoded), cancel() {} } : decodeAlone(path),
      warn,
    );
  }
  try {
    for (let from = 0, next = batchAt(0); from < paths.length; from += MOST_TOGETHER) {
      const batch = next;
      next = batchAt(from + MOST_TOGETHER);
      for (const path of paths.slice(from, from + MOST_TOGETHER)) yield [path, soundOf(path, batch)];
    }
  } finally {
    ended.abort();
  }
}

export async function wholeSound(sound: AsyncIterable<Float32Array>): Promise<Float32Array> {
  const chunks = await Array.fromAsync(sound);
  const samples = new Float32Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  chunks.reduce((at, chunk) => (samples.set(chunk, at), at + chunk.length), 0);
  return samples;
}
