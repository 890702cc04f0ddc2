/** The port through which the rest of the program uses any network. */
import type { Frame, Reading, Scene, Sensor } from "../src/messages.ts";
import type { Container } from "../src/physics/container.ts";

/** One trial's use of a model. It owns its features and its memory. */
export interface ModelRun {
  /** Takes the open window's samples, in pieces of any size. */
  hear(samples: Float32Array): void;
  /** Called once for every window, in order, with the window's picture if it has one. */
  step(frame: Frame | null): Reading;
}

/** What a model without memory was trained on; it is not to be trusted on anything else. */
export interface TrainedFor {
  container: Container;
  densityGPerMl: number;
}

export interface Model {
  name: string;
  hash: string;
  /** The sensors that it reads. */
  inputs: Sensor[];
  /** Null for a model that is meant for any container. */
  trainedFor: TrainedFor | null;
  open(scene: Pick<Scene, "container" | "content">): ModelRun;
}
