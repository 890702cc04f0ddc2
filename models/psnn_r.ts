/** `psnn-r`, put together from its parts. */
import type { Scene, Seen } from "../src/messages.ts";
import { clamp } from "../src/numbers.ts";
import { EAR_SHAPES, openEar } from "./ear.ts";
import { EYE_SHAPES, openEye } from "./eye.ts";
import type { ModelRun } from "./model.ts";
import type { Shapes, Tensors } from "./weights.ts";

export const PSNN_R_SHAPES: Shapes = { ...EAR_SHAPES, ...EYE_SHAPES };

/** No real pour has checked the interval for a content that was met only in the simulator. */
const UNHEARD_WIDENING = 1.25;

export function openPsnnR(
  weights: Tensors,
  heardContents: string[],
  { container, content, crop }: Pick<Scene, "container" | "content" | "crop">,
): ModelRun {
  const run = openEar(weights, container);
  const see = crop && openEye(weights, container, crop);
  const widening = heardContents.includes(content.name) ? 1 : UNHEARD_WIDENING;
  const widened = <Level extends Seen>(level: Level): Level => {
    const edge = (at: number): number => clamp(level.fill + widening * (at - level.fill), 0, 1);
    return { ...level, fillLow: edge(level.fillLow), fillHigh: edge(level.fillHigh) };
  };
  return {
    hear: run.hear,
    step: (window) => {
      const reading = widened(run.step(window));
      return see && window.frame ? { ...reading, seen: widened(see(window.frame)) } : reading;
    },
  };
}
