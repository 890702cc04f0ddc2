/** The dataset that `psnn-r`'s training examples are cut from: real and simulated pours, as band power. */
import { fillAt, type LabelledPour } from "../../dataset/pour_set.ts";
import { clamp, interpolate } from "../../numbers.ts";
import { bottle, capacityMl, type Container, cup, resized, type Shape, shapeOf } from "../../physics/container.ts";
import { type ContentName } from "../../physics/contents.ts";
import { airModeTablesHz } from "../../physics/resonance.ts";
import { Random } from "../../random.ts";
import { HOP_SAMPLES } from "../../signal/contrasts.ts";
import { bandPowerOf, type SpectrogramSettings } from "../../signal/spectrogram.ts";
import { robotPour } from "../../simulator/robot_pour.ts";
import { drawScenario } from "../../simulator/scenario.ts";
import { steadyPour } from "../../simulator/steady_pour.ts";
import { MATERIALS, type Vessel, VESSELS } from "../../simulator/vessels.ts";
import type { Scenario } from "../../simulator/world.ts";
import { SAMPLE_RATE_HZ, TICK_S } from "../../units.ts";

export const FRAME_S: number = HOP_SAMPLES / SAMPLE_RATE_HZ;
export const FULLEST_START = 0.85;

export interface Clip {
  /** Frame by frame, scaled to a mean of 1 while it pours. */
  power: Float32Array;
  /** At the end of each frame. */
  fill: Float32Array;
  startFrame: number;
  endFrame: number;
  /** If not, `fill` is only how far the pour has come. */
  isMeasured: boolean;
  container: Container | null;
  shape: Shape | null;
  /** The lowest air resonance at even steps of fill, where the container is known. */
  pitchTableHz: number[] | null;
}

/** Band power whose mean, between two frames, is 1. */
export function levelledPower(
  samples: Float32Array,
  spectrogram: SpectrogramSettings,
  startFrame = 0,
  endFrame = Infinity,
): Float32Array {
  const power = bandPowerOf(samples, spectrogram);
  const loud = power.subarray(startFrame * spectrogram.bands, endFrame * spectrogram.bands);
  let sum = 1e-20;
  for (let i = 0; i < loud.length; i++) sum += loud[i];
  for (let i = 0; i < power.length; i++) power[i] *= loud.length / sum;
  return power;
}

function clipOf(
  samples: Float32Array,
  spectrogram: SpectrogramSettings,
  { startS, endS, container }: Pick<LabelledPour, "startS" | "endS" | "container">,
  fillAtS: (timeS: number) => number,
): Clip {
  const frames = Math.floor(samples.length / HOP_SAMPLES);
  const endFrame = clamp(Math.round(endS / FRAME_S), 1, frames - 1);
  const startFrame = clamp(Math.round(startS / FRAME_S), 0, endFrame - 1);
  return {
    power: levelledPower(samples, spectrogram, startFrame, endFrame),
    fill: Float32Array.from({ length: frames }, (_, frame) => fillAtS((frame + 1) * FRAME_S)),
    startFrame,
    endFrame,
    container,
    shape: container && shapeOf(container),
    isMeasured: true,
    pitchTableHz: container && airModeTablesHz(container, 1)[0],
  };
}

export function recordedClip(pour: LabelledPour, samples: Float32Array, spectrogram: SpectrogramSettings): Clip {
  const clip = clipOf(samples, spectrogram, pour, (s) => fillAt(pour, s));
  return pour.labels.shape?.toLowerCase() === "bottle" ? { ...clip, shape: "bottle" } : clip;
}

function anyShape(random: Random): Container {
  const shape = random.pick(["cup", "cup", "cup", "cup", "cup", "bottle", "bottle", "jug", "bowl", "bowl"]);
  if (shape === "bottle") {
    const body = random.logBetween(38, 85);
    const bodyHeight = body * random.between(1.3, 3);
    const sizes = { body, bodyHeight, neck: random.between(20, 0.7 * body), neckHeight: random.between(12, 35) };
    return bottle(shape, { ...sizes, shoulderHeight: bodyHeight * random.between(0.1, 0.5) });
  }
  const [topMm, taper, heightMm] = shape === "cup"
    ? [random.logBetween(50, 110), random.between(0.6, 1.05), random.logBetween(65, 200)]
    : shape === "jug"
    ? [random.logBetween(45, 100), random.between(1.1, 2), random.logBetween(130, 280)]
    : [random.between(105, 180), random.between(0.55, 1), random.between(40, 90)];
  return cup(shape, topMm, taper * topMm, heightMm);
}

/** One of the paper's containers in another size, or any usual shape. Some are of any size from 40 ml to 3 l. */
export function anyVessel(random: Random): Vessel {
  const { container, material } = random.chance(0.3)
    ? random.pick(VESSELS)
    : { container: anyShape(random), material: random.pick(Object.values(MATERIALS)) };
  const usual = resized(container, random.between(0.85, 1.15), random.between(0.85, 1.15));
  const holdsMl = capacityMl(usual);
  const ratio = Math.cbrt((random.chance(0.35) ? random.logBetween(40, 3000) : Math.min(3000, holdsMl)) / holdsMl);
  return { container: resized(usual, ratio, ratio), material };
}

const anyContent = (random: Random, waterShare: number): ContentName =>
  random.chance(waterShare)
    ? "water"
    : random.pick(["milk", "milk", "milk", "soda", "soda", "soda", "rice", "rice"] as const);

export function simulatedClip(seed: number, index: number, spectrogram: SpectrogramSettings): Clip {
  const random = new Random(seed, `training pour ${index}`);
  const vessel = anyVessel(random);
  const content = anyContent(random, 0.65);
  const spout = content === "water" ? random.pick(["lip", "lip", "lip", "lip", "kettle", "tap"] as const) : "lip";
  // A stream that misses its container is still a pour, and must be noticed as one.
  const misses = spout !== "tap" && random.chance(0.03);
  const durationS = random.logBetween(5, 20) * (capacityMl(vessel.container) / 400) ** 0.25;
  const { samples, fill, endS } = steadyPour(random, vessel, content, durationS, { misses, spout });
  const pour = { startS: 0, endS, container: misses ? null : vessel.container };
  return clipOf(samples, spectrogram, pour, (s) => interpolate(fill, s / TICK_S - 1));
}

/** Far from any seed that a user or a figure gives a trial. */
const FIRST_WORLD_SEED = 2 ** 40;

function anyScenario(random: Random): Scenario {
  const container = random.chance(0.45) ? "random" : random.chance(0.6) ? "any" : anyVessel(random);
  const asked = {
    container,
    content: anyContent(random, 0.35),
    source: random.chance(0.3) ? "cup" : "random",
  } as const;
  return {
    ...drawScenario({ to: { unit: "full" }, ...asked }, FIRST_WORLD_SEED + random.integer(0, 2 ** 31)),
    startFill: random.chance(0.3) ? random.between(0.08, FULLEST_START) : 0,
    ...random.chance(0.08) && { fault: { kind: "loud-noise", atS: random.between(0, 12) } },
  };
}

export function robotClip(seed: number, index: number, spectrogram: SpectrogramSettings): Clip {
  const random = new Random(seed, `training robot ${index}`);
  const scenario = anyScenario(random);
  for (let tries = 1;; tries++) {
    const { samples, fill } = robotPour(random, scenario);
    const [first, last] = [fill.findLastIndex((each) => each === fill[0]), fill.indexOf(fill.at(-1)!)];
    // The robot may aim below the level that a container starts at, and pour nothing.
    if (!last && tries < 4) continue;
    const [startS, endS] = [last ? first * TICK_S : 0, (last || fill.length) * TICK_S];
    const pour = { startS, endS, container: scenario.vessel.container };
    return clipOf(samples, spectrogram, pour, (s) => interpolate(fill, s / TICK_S - 1));
  }
}
