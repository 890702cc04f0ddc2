/** How a trial's messages are laid out in MCAP, as JSON. `docs/formats.md` describes it. */
import { Buffer } from "node:buffer";
import type { Envelope, Frame, Input, Message, Output, Setup, Sound, Window } from "../messages.ts";
import { SAMPLE_RATE_HZ } from "../units.ts";
import { migrated } from "./migrate.ts";
import type { TrialReport, Truth } from "./report.ts";

export const FORMAT_VERSION = 2;
/** Raised in each release whose core decides differently from the last, on the same inputs. */
export const CORE_VERSION = 5;

/** The first message of every recording. */
export interface Header {
  formatVersion: number;
  /** Of the core that made its decisions. The first release wrote none. */
  coreVersion?: number;
  setup: Setup;
  /** Null on a real rig. */
  seed: number | null;
  /** When the trial's clock read 0, in milliseconds since 1970; 0 in the simulator. */
  startedAtMs: number;
  /** What the pour is filed under, such as who poured and which microphone heard it. */
  labels?: Record<string, string>;
}

/** A window names its picture instead of repeating it. The sound that the aligner passes on is not repeated either. */
export type RecordedOutput =
  | Exclude<Output, Window | { type: "heard" }>
  | (Omit<Window, "frame"> & { frameAtS: number | null });

export type Entry =
  | { kind: "header"; header: Header }
  | { kind: "input"; envelope: Envelope }
  | { kind: "output"; atS: number; output: RecordedOutput }
  | { kind: "truth"; atS: number; truth: Truth }
  | { kind: "report"; report: TrialReport };

export type Topic = "/setup" | `/inbox/${Input["type"]}` | `/core/${RecordedOutput["type"]}` | "/truth" | "/report";

export interface Encoded {
  topic: string;
  /** The name of Foxglove's schema, where there is one. */
  foxglove?: "RawAudio" | "RawImage";
  body: object;
}

const INPUT_TYPES = {
  sound: 0,
  frame: 0,
  weight: 0,
  tilt: 0,
  status: 0,
  reading: 0,
  tick: 0,
  start: 0,
  stop: 0,
} satisfies Record<Input["type"], 0>;

/** Null for a message that is not one of the core's recorded outputs. */
export function recordedOutput(message: Message): RecordedOutput | null {
  if (message.type in INPUT_TYPES || message.type === "heard") return null;
  if (message.type !== "window") return message as RecordedOutput;
  const { frame, ...window } = message;
  return { ...window, frameAtS: frame?.atS ?? null };
}

export function timeNs(startedAtMs: number, atS: number): bigint {
  return BigInt(Math.round(startedAtMs)) * 1_000_000n +
    BigInt(Number.isFinite(atS) ? Math.max(0, Math.round(atS * 1e9)) : 0);
}

function stamp(startedAtMs: number, atS: number): { sec: number; nsec: number } {
  const ns = timeNs(startedAtMs, atS);
  return { sec: Number(ns / 1_000_000_000n), nsec: Number(ns % 1_000_000_000n) };
}

const base64 = ({ buffer, byteOffset, byteLength }: ArrayBufferView): string =>
  Buffer.from(buffer, byteOffset, byteLength).toString("base64");

/** Foxglove plays only 16-bit sound. Anything finer is kept as it came, since nothing may be lost. */
function rawAudio({ samples }: Sound): object {
  const whole = new Int16Array(samples.length);
  let isExact = true;
  for (let i = 0; i < samples.length; i++) {
    whole[i] = samples[i] * 32768;
    isExact &&= whole[i] / 32768 === samples[i];
  }
  return {
    format: isExact ? "pcm-s16" : "pcm-f32",
    data: base64(isExact ? whole : samples),
    sample_rate: SAMPLE_RATE_HZ,
    number_of_channels: 1,
  };
}

function rawImage({ width, height, pixels }: Frame): object {
  return { frame_id: "camera", width, height, encoding: "mono8", step: width, data: base64(pixels) };
}

export function encodeInput({ arrivalS, input }: Envelope, startedAtMs: number): Encoded {
  const topic = `/inbox/${input.type}`;
  if (input.type !== "sound" && input.type !== "frame") return { topic, body: { arrivalS, ...input } };
  const times = { arrivalS, type: input.type, atS: input.atS, timestamp: stamp(startedAtMs, input.atS) };
  return input.type === "sound"
    ? { topic, foxglove: "RawAudio", body: { ...times, ...rawAudio(input) } }
    : { topic, foxglove: "RawImage", body: { ...times, ...rawImage(input) } };
}

/** JSON has no NaN or infinity, and a fault that they caused must replay. */
export function toJson(body: object): string {
  const text = JSON.stringify(body);
  if (!text.includes("null")) return text;
  return JSON.stringify(
    body,
    (_key, value) => typeof value === "number" && !Number.isFinite(value) ? { $number: `${value}` } : value,
  );
}

// deno-lint-ignore no-explicit-any -- its shape depends on the topic
export function fromJson(text: string): any {
  return text.includes("$number")
    ? JSON.parse(text, (_key, value) => value?.$number ? Number(value.$number) : value)
    : JSON.parse(text);
}

function samplesOf({ data, format }: { data: string; format: string }): Float32Array {
  const bytes = Buffer.from(data, "base64");
  if (format !== "pcm-s16") return new Float32Array(new Uint8Array(bytes).buffer);
  const samples = new Float32Array(bytes.length / 2);
  for (let i = 0; i < samples.length; i++) samples[i] = (bytes[2 * i] << 16 | bytes[2 * i + 1] << 24) / 2 ** 31;
  return samples;
}

function decodeEnvelope(sequence: number, text: string): Envelope {
  const body = fromJson(text);
  const { arrivalS, type, atS } = body;
  if (type === "sound") return { sequence, arrivalS, input: { type, atS, samples: samplesOf(body) } };
  if (type === "frame") {
    const { width, height, data } = body;
    return {
      sequence,
      arrivalS,
      input: { type, atS, width, height, pixels: new Uint8Array(Buffer.from(data, "base64")) },
    };
  }
  const { arrivalS: _, ...input } = body;
  return { sequence, arrivalS, input };
}

/** Null for a topic that is only there for other tools. */
export function decodeEntry(
  topic: string,
  sequence: number,
  atS: number,
  text: string,
  formatVersion: number,
): Entry | null {
  if (topic.startsWith("/inbox/")) return { kind: "input", envelope: decodeEnvelope(sequence, text) };
  const body = fromJson(text);
  migrated(topic === "/setup" ? body.formatVersion : formatVersion, topic, body);
  if (topic.startsWith("/core/")) return { kind: "output", atS, output: body };
  if (topic === "/truth") return { kind: "truth", atS, truth: body };
  if (topic === "/setup") return { kind: "header", header: body };
  return topic === "/report" ? { kind: "report", report: body } : null;
}
