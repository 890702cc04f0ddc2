/** What is wrong with a file that ffmpeg decodes without failing, from its log and from the sound that it gives. */
import { SAMPLE_RATE_HZ } from "../units.ts";
import { isWholeOgg } from "./ogg.ts";

export interface Flaw {
  /** What is said of the file, after its name. */
  text: string;
  /** Sound is missing from some place that cannot be told, so the times after it are wrong. */
  shiftsTimes?: boolean;
}

/** Codecs pad and trim by less than this. */
const SLACK_S = 0.3;
/** ffmpeg fills only gaps that are longer than 0.1 s. */
const LEAST_HOLE_SAMPLES = 0.08 * SAMPLE_RATE_HZ;

const SIGNS = {
  error: /\[(error|fatal)\]|Packet corrupt/,
  filled: /adding \d+ audio samples of silence/,
};

/** Whether a log has anything to say of any of its files. */
export const showsDamage = (log: string): boolean => Object.values(SIGNS).some((sign) => sign.test(log));

/** The length that a file declares, from ffmpeg's account of it. NaN if it declares none. */
export function declaredS(account: string): number {
  const [, hours, minutes, seconds] = /\]\s+Duration: (\d+):(\d+):([\d.]+)/.exec(account) ?? [];
  return 3600 * Number(hours) + 60 * Number(minutes) + Number(seconds);
}

const timeOf = (sample: number): string => `${(sample / SAMPLE_RATE_HZ).toFixed(1)} s`;

export class DamageWatch {
  readonly #seen = { error: false, filled: false };
  #count = 0;
  #lastSoundAt = -1;
  #hole: [from: number, to: number] | null = null;

  /** A line of the log, from after the account of the input. */
  read(line: string): void {
    this.#seen.error ||= SIGNS.error.test(line);
    this.#seen.filled ||= SIGNS.filled.test(line);
  }

  hear(samples: Float32Array): void {
    for (let i = 0, at = this.#count; i < samples.length; i++, at++) {
      if (samples[i] === 0) continue;
      const gap = at - this.#lastSoundAt;
      const isLongest = gap > LEAST_HOLE_SAMPLES && gap > (this.#hole ? this.#hole[1] - this.#hole[0] : 0);
      if (isLongest && this.#lastSoundAt >= 0) this.#hole = [this.#lastSoundAt, at];
      this.#lastSoundAt = at;
    }
    this.#count += samples.length;
  }

  /** Once all has been heard. `path` is null for a pipe, which cannot be read again. */
  flawOf(account: string, path: string | null): Flaw | null {
    const { error, filled } = this.#seen;
    const format = /Input #\d+, (\w+)/.exec(account)?.[1];
    const isEstimated = account.includes("Estimating duration");
    const isShort = declaredS(account) - this.#count / SAMPLE_RATE_HZ > SLACK_S;
    // Another track may rightly be longer.
    const isOnlyTrack = account.match(/Stream #\d+:\d+\S*: (?!.*attached pic)/g)?.length === 1;
    const copy = "Use an undamaged copy, if there is one.";
    // These two formats have no timestamps to fill a hole by.
    if (error && (format === "aac" || (format === "mp3" && isShort))) {
      return { text: `is damaged, and its times may be early from there on. ${copy}`, shiftsTimes: true };
    }
    // A WAV's length is estimated when its header claims more than the file holds, or claims nothing.
    const isCut = format === "wav"
      ? isEstimated && !account.includes("Ignoring maximum wav data size")
      : format === "ogg" && path
      ? !isWholeOgg(path)
      : isShort && !isEstimated && (error || isOnlyTrack);
    if (isCut) return { text: `is cut short or damaged: its sound ends at ${timeOf(this.#count)}. ${copy}` };
    if (filled && this.#hole) {
      return { text: `has a hole from ${this.#hole.map(timeOf).join(" to ")}, which is heard as silence. ${copy}` };
    }
    if (error && format !== "mp3" && format !== "wav") return { text: `is damaged in places. ${copy}` };
    return this.#count && this.#lastSoundAt < 0 ? { text: "is pure silence. Check that the microphone was on." } : null;
  }
}
