/** `fluent-ffmpeg`, with its faults mended. It reaches into private methods, so the version is pinned. */
import { Buffer } from "node:buffer";
import { PassThrough } from "node:stream";
// @ts-types="@types/fluent-ffmpeg"
import ffmpeg, { type FfmpegCommand } from "fluent-ffmpeg";
import { InputError } from "../errors.ts";

/** Nothing that needs ffmpeg can work, so there is no point in trying the next file. */
export class FfmpegMissingError extends InputError {
  constructor() {
    super("ffmpeg is not installed. Install it (apt install ffmpeg, brew install ffmpeg), or set FFMPEG_PATH to it.");
  }
}

interface Internals {
  _getFfmpegPath(found: (error: Error | null, path: string) => void): void;
  _getArguments(): string[];
  _prepare(done: (error: Error | null, args?: string[]) => void): void;
}

/** A command that logs errors only, unless told otherwise. If ffmpeg is absent, its `error` event says so. */
export function ffmpegCommand(): FfmpegCommand {
  const command = ffmpeg();
  const internals = command as unknown as Internals;
  // The library's own preparation misreads the format list of ffmpeg 7 and later, costs four more processes, and
  // crashes when ffmpeg is absent.
  internals._prepare = (done): void =>
    internals._getFfmpegPath((_error, path) =>
      path ? done(null, ["-nostdin", "-v", "error", ...internals._getArguments()]) : done(new FfmpegMissingError())
    );
  return command;
}

/** Takes the first item off the front of some bytes. Null until all of it has come. */
export type Cutter<Item> = (bytes: Buffer) => { item: Item; length: number } | null;

export interface Piped<Item> {
  items: AsyncGenerator<Item>;
  cancel(): void;
}

/**
 * Starts a command at once and reads its output, making it wait whenever the reader falls `aheadBytes` behind. A
 * failure is thrown to the reader, as `explain` words it from ffmpeg's log.
 */
export function piped<Item>(
  command: FfmpegCommand,
  cut: Cutter<Item>,
  explain: (log: string) => Error,
  aheadBytes = 1 << 16,
): Piped<Item> {
  // The library takes the closing of its output for a failure.
  const output = new PassThrough({ emitClose: false, highWaterMark: aheadBytes });
  let isCancelled = false;
  const kill = (): void => void (isCancelled && command.kill("SIGKILL"));
  // The process can end while its pipe still holds data, so only the pipe's own end ends the items.
  const outcome = new Promise<Error | null>((settle) =>
    command
      // A kill before the process exists does nothing.
      .on("start", kill)
      .on("end", () => settle(null))
      .on("error", (error, _output, log) => {
        // With no log there never was a process, or a pipe.
        if (log === undefined) output.end();
        settle(error instanceof FfmpegMissingError ? error : explain(log?.trim() || error.message));
      })
      .pipe(output)
  );
  async function* items(): AsyncGenerator<Item> {
    // A pipe's chunks do not end on samples or frames.
    let bytes = Buffer.alloc(0);
    for await (const chunk of output) {
      bytes = Buffer.concat([bytes, chunk]);
      for (let next; (next = cut(bytes)); bytes = bytes.subarray(next.length)) yield next.item;
    }
    const failure = await outcome;
    if (failure && !isCancelled) throw failure;
  }
  const cancel = (): void => {
    isCancelled = true;
    kill();
    output.resume();
  };
  return { items: items(), cancel };
}
