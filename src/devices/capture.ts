/** Live bytes from ffmpeg, and files played as if they were live. */
import { Buffer } from "node:buffer";
import { PassThrough } from "node:stream";
import { catchError, Observable, of } from "rxjs";
import { messageOf } from "../errors.ts";
import type { DeviceStatus } from "../messages.ts";
import { ffmpegCommand, FfmpegMissingError } from "./ffmpeg.ts";
import { explainCapture, type Input, type Medium } from "./inputs.ts";
import { type Device, hostNowS, sleepUntil, trouble } from "./live.ts";

/** Takes the first item off the front of some bytes. Null until all of it has come. */
export type Cutter<Item> = (bytes: Buffer) => { item: Item; length: number } | null;

export interface Capture<Item> {
  items: AsyncGenerator<Item>;
  cancel(): void;
}

/** A pipe's chunks do not end on samples or frames. */
export async function* cutUp<Item>(chunks: AsyncIterable<Uint8Array>, cut: Cutter<Item>): AsyncGenerator<Item> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of chunks) {
    bytes = Buffer.concat([bytes, chunk]);
    for (let next; (next = cut(bytes)); bytes = bytes.subarray(next.length)) yield next.item;
  }
}

/** Starts ffmpeg at once. A failure is thrown to the reader, in words that name the cure. */
export function capture<Item>(input: Input, medium: Medium, output: string[], cut: Cutter<Item>): Capture<Item> {
  // The library takes the closing of its output for a failure.
  const bytes = new PassThrough({ emitClose: false });
  const command = ffmpegCommand().input(input.target).outputOptions(...output, "-flush_packets", "1");
  // Given one by one, as the library splits the items of a list at their spaces.
  if (input.options.length) command.inputOptions(...input.options);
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
        if (log === undefined) bytes.end();
        settle(
          error instanceof FfmpegMissingError
            ? error
            : new Error(explainCapture(input, medium, log?.trim() || error.message)),
        );
      })
      .pipe(bytes)
  );
  async function* items(): AsyncGenerator<Item> {
    yield* cutUp(bytes, cut);
    const failure = await outcome;
    if (failure && !isCancelled) throw failure;
  }
  return { items: items(), cancel: () => (isCancelled = true, kill(), void bytes.resume()) };
}

/** Each item as soon as it comes. */
export function captured<Item>(start: () => Capture<Item>): Observable<Item> {
  return new Observable((subscriber) => {
    const { items, cancel } = start();
    (async (): Promise<void> => {
      for await (const item of items) subscriber.next(item);
    })().then(() => subscriber.complete(), (error) => subscriber.error(error));
    return cancel;
  });
}

/**
 * Plays a file from its start to each listener, an item every `periodS`. A decoder always stands ready, so that the
 * first item is not late. ffmpeg's own `-re` will not do: it sends whole packets, of up to a quarter of a second.
 */
export function playedFile<Item, Sample>(
  device: DeviceStatus["device"],
  start: () => Capture<Item>,
  periodS: number,
  sampleOf: (item: Item, atS: number) => Sample,
): Device<Sample> {
  let ready = start();
  const play = (): Capture<Sample> => {
    const { items, cancel } = ready;
    ready = start();
    let isPlaying = true;
    async function* paced(): AsyncGenerator<Sample> {
      let atS: number | undefined;
      for await (const item of items) {
        if (!isPlaying) continue;
        atS = atS === undefined ? hostNowS() : atS + periodS;
        await sleepUntil(atS + periodS);
        yield sampleOf(item, atS);
      }
    }
    return { items: paced(), cancel: () => (isPlaying = false, cancel()) };
  };
  return {
    samples$: captured(play).pipe(catchError((error) => of(trouble(device, messageOf(error))))),
    [Symbol.asyncDispose]: () => Promise.resolve(ready.cancel()),
  };
}
