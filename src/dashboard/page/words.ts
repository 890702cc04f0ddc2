/** How the page words things. */
import { readByModel } from "../../control/readers.ts";
import type { Sensor, Setup, Transition } from "../../messages.ts";
import type { TrialReport } from "../../recording/report.ts";
import type { Device, Head } from "../protocol.ts";
import { described } from "./dom.ts";

export const DEVICE_NAMES: Record<Device, string> = {
  mic: "microphone",
  camera: "camera",
  scale: "scale",
  arm: "arm",
  model: "model",
};
export const SENSE_NAMES: Record<Sensor, string> = { mic: "ear", camera: "eye", scale: "scale" };

export const figure = (value: number, unit: string): string => `${value.toFixed(1)}${unit === "°" ? "" : " "}${unit}`;
export const grams = (weightG: number): string => figure(weightG, "g");
export const signedGrams = (weightG: number): string => `${weightG < 0 ? "−" : "+"}${grams(Math.abs(weightG))}`;
export const percent = (share: number): string => `${Math.round(100 * share)} %`;
export const rigName = (seed: number | null): string => seed === null ? "real" : "simulated";
export const stateName = ({ state, step }: Transition): string => step ? `${state}: ${step}` : state;

export const errorG = ({ poured_g, target_g }: TrialReport): number | null =>
  poured_g === null || target_g === null ? null : poured_g - target_g;

/** A microphone or camera that may steer does so only through a model that reads it. */
export const steers = (setup: Setup, sensor: Sensor): boolean =>
  (sensor === "scale" ? setup.sensors : readByModel(setup)).includes(sensor);

export function outcomeText(report: TrialReport): string {
  const { outcome, reason, poured_g, seed, duration_s, spilled_g, upright } = report;
  const missG = errorG(report);
  return [
    !upright && "THE SOURCE IS NOT UPRIGHT",
    reason?.startsWith(outcome) ? reason : reason ? `${outcome}: ${reason}` : outcome,
    poured_g !== null && `${seed === null ? "scale" : "truth"} ${grams(poured_g)}`,
    missG !== null && `${signedGrams(missG)} from the target`,
    `${duration_s.toFixed(1)} s`,
    spilled_g && `spilled ${grams(spilled_g)}`,
  ].filter(Boolean).join(" · ");
}

/** What a trial is to do, as the items of a description list. */
export function factsOf({ setup, unit, target, targetFill }: Head): HTMLElement[] {
  const { model, sensors, content, container, pourer, limits } = setup;
  const steering = sensors.filter((sensor) => steers(setup, sensor));
  return described({
    "Target": `${unit === "g" ? `${Math.round(target)} g of ` : ""}${content.name}, ${percent(targetFill)} full`,
    ...setup.biasG ? { "Aim": `${signedGrams(-setup.biasG)}, for the bias of earlier pours` } : {},
    "Container": setup.isContainerKnown ? container.name : "sizes unknown",
    "Model": model?.name ?? "none",
    "Steered by": setup.stopRule === "tilt" ? "tilt alone" : steering.map((sensor) => DEVICE_NAMES[sensor]).join(", "),
    ...pourer === "hand" ? { "Poured by": "hand" } : { "Largest tilt": `${Math.round(limits.maxTiltDeg)}°` },
  });
}
