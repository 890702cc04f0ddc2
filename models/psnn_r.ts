/** `psnn-r`, put together from its parts. */
import type { Scene } from "../src/messages.ts";
import { clamp } from "../src/numbers.ts";
import { EAR_SHAPES, openEar } from "./ear.ts";
import type { ModelRun } from "./model.ts";
import type { Shapes, Tensors } from "./weights.ts";

export const PSNN_R_SHAPES: Shapes = { ...EAR_SHAPES };

/** No real pour has checked the interval for a content that was heard only in the simulator. */
const UNHEARD_WIDENING = 1.25;

export function openPsnnR(
  weights: Tensors,
  heardContents: string[],
  { container, content }: Pick<Scene, "container" | "content">,
): ModelRun {
  const run = openEar(weights, container);
  const widening = heardContents.includes(content.name) ? 1 : UNHEARD_WIDENING;
  return {
    hear: run.hear,
    step: (window) => {
      const reading = run.step(window);
      const widened = (edge: number): number => clamp(reading.fill + widening * (edge - reading.fill), 0, 1);
      return { ...reading, fillLow: widened(reading.fillLow), fillHigh: widened(reading.fillHigh) };
    },
  };
}
