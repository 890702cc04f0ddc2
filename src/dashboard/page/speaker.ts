/** Plays pieces of sound one after another. */
import { SAMPLE_RATE_HZ } from "../../units.ts";
import { byId } from "./dom.ts";

/** Enough that the next piece can come a little late without a gap. */
const LEAD_S = 0.08;
const LONGEST_QUEUE_S = 0.8;
/** A pour is recorded faintly, so it is turned up, but not so far that a quiet room roars. */
const MOST_GAIN = 16;

const audible = byId<HTMLInputElement>("audible");
const sources = new Set<AudioBufferSourceNode>();
let context: AudioContext | undefined;
let nextS = 0;

/** `peak` is the trial's largest sample. */
export function sound(samples: Int16Array, peak: number): void {
  // A browser keeps a page silent until it has been touched.
  if (!audible.checked || !samples.length || !navigator.userActivation.hasBeenActive) return;
  context ??= new AudioContext({ sampleRate: SAMPLE_RATE_HZ });
  if (nextS <= context.currentTime) nextS = context.currentTime + LEAD_S;
  if (nextS > context.currentTime + LONGEST_QUEUE_S) return;
  const gain = Math.min(MOST_GAIN / 32768, 0.8 / peak);
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: SAMPLE_RATE_HZ });
  buffer.copyToChannel(Float32Array.from(samples, (sample) => gain * sample), 0);
  const source = new AudioBufferSourceNode(context, { buffer });
  sources.add(source);
  source.onended = () => sources.delete(source);
  source.connect(context.destination);
  source.start(nextS);
  nextS += buffer.duration;
}

export function hush(): void {
  for (const source of sources) source.stop();
  nextS = 0;
}
