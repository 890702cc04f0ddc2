/** `psnn-r`, put together from its parts. */
import type { Seen } from "../src/messages.ts";
import { clamp } from "../src/numbers.ts";
import { EAR_SHAPES, openEar, readingOf } from "./ear.ts";
import { EYE_SHAPES, openEye } from "./eye.ts";
import type { ModelRun, Opening } from "./model.ts";
import { openJudge, START_SHAPES } from "./start.ts";
import { type Shapes, type Tensors, weightCount } from "./weights.ts";

export const PSNN_R_SHAPES: Shapes = { ...EAR_SHAPES, ...EYE_SHAPES, ...START_SHAPES };

/** A model's weights, part by part. */
export function partsOf(weights: Float32Array): Record<"ear" | "eye" | "start", Float32Array> {
  const [eyeAt, startAt] = [weightCount(EAR_SHAPES), weights.length - weightCount(START_SHAPES)];
  return { ear: weights.slice(0, eyeAt), eye: weights.slice(eyeAt, startAt), start: weights.slice(startAt) };
}

/** No real pour has checked the interval for a content that was met only in the simulator. */
const UNHEARD_WIDENING = 1.25;

export function openPsnnR(
  weights: Tensors,
  heardContents: string[],
  { container, content, crop, pourer, source = null, sensors = [] }: Opening,
): ModelRun {
  const run = openEar(weights, container);
  const see = crop && openEye(weights, container, crop);
  const judge = pourer === "robot" && container && openJudge(weights, { container, content, source, sensors });
  const widening = heardContents.includes(content.name) ? 1 : UNHEARD_WIDENING;
  const widened = <Level extends Seen>(level: Level): Level => {
    const edge = (at: number): number => clamp(level.fill + widening * (at - level.fill), 0, 1);
    return { ...level, fillLow: edge(level.fillLow), fillHigh: edge(level.fillHigh) };
  };
  return {
    hear: run.hear,
    step: (window) => {
      const state = run.step();
      const reading = widened(readingOf(state.outputs));
      if (judge) Object.assign(reading.details!, judge(state, window));
      return see && window.frame ? { ...reading, seen: widened(see(window.frame)) } : reading;
    },
  };
}
