/** `fluent-ffmpeg`, with its faults mended. It reaches into private methods, so the version is pinned. */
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
