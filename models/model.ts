/** The port through which the rest of the program uses any network. */
import type { Reading, Scene, Sensor, Window } from "../src/messages.ts";
import type { Container } from "../src/physics/container.ts";
import type { SpectrogramSettings } from "../src/signal/spectrogram.ts";

/** One trial's use of a model. It owns its features and its memory. */
export interface ModelRun {
  /** Takes the open window's samples, in pieces of any size. */
  hear(samples: Float32Array): void;
  /** Called once for every window, in order. The window brings its picture, if it has one. */
  step(window: Window): Reading;
}

/** What a model without memory was trained on; it is not to be trusted on anything else. */
export interface TrainedFor {
  container: Container;
  densityGPerMl: number;
}

export interface Model {
  name: string;
  hash: string;
  /** The folder that holds its files. */
  dir: string;
  /** The sensors that it reads. */
  inputs: Sensor[];
  spectrogram: SpectrogramSettings;
  /** Null for a model that is meant for any container. */
  trainedFor: TrainedFor | null;
  open(scene: Pick<Scene, "container" | "content">): ModelRun;
}

/** A model as a trial's set-up names it. */
export function modelRecord(model: Model | null): Scene["model"] {
  return model && { name: model.name, hash: model.hash, inputs: model.inputs };
}
