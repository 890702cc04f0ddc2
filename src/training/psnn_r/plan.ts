/** What `psnn-r` is trained on, from nothing or from where a trained one stands. */
import { audioShapes } from "../../../models/networks/psnn_r/audio.ts";
import type { PsnnRDescription } from "../../../models/networks/psnn_r/description.ts";
import { partsOf } from "../../../models/networks/psnn_r/model.ts";
import { withMedia } from "../../dataset/media.ts";
import { type LabelledPour, usualContent } from "../../dataset/pour_set.ts";
import { InputError } from "../../errors.ts";
import { decodeInTurn, wholeSound } from "../../media/decode.ts";
import type { SpectrogramSettings } from "../../signal/spectrogram.ts";
import { SAMPLE_RATE_HZ } from "../../units.ts";
import { hiss, madeUpNoise } from "../augment/noises.ts";
import { firstWeights, type Objective } from "../optimizer.ts";
import type { TrainingPlan } from "../trainer.ts";
import { type Clip, levelledPower, recordedClip, robotClip, simulatedClip } from "./audio_clips.ts";
import type { AudioDataset } from "./audio_examples.ts";
import { audioLoss } from "./audio_loss.ts";
import { AUDIO, VISION } from "./network.ts";
import { visionStage } from "./vision_stage.ts";

export interface TrainingData {
  pours: LabelledPour[];
  /** Of no known level. */
  unmeasuredPours: LabelledPour[];
  noisePaths: string[];
  simulatedPours: number;
  steps: number;
  seed: number;
  /** The model to adapt. */
  from?: { weights: Float32Array; network: PsnnRDescription };
}

const FROM_NOTHING = { batchWindows: 2048, peakRate: 0.003, weightDecay: 0.25, usesMuon: true };
const ADAPTING = { batchWindows: 1024, peakRate: 0.0005, weightDecay: 0 };

export async function audioDataset(data: TrainingData, spectrogram: SpectrogramSettings): Promise<AudioDataset> {
  const { pours, unmeasuredPours, noisePaths, simulatedPours, seed, from } = data;
  const byContainer = new Map<string, Clip[]>(pours.map(({ labels }) => [labels.container, []]));
  for await (const [pour, { samples }] of withMedia(pours)) {
    byContainer.get(pour.labels.container)!.push(recordedClip(pour, samples, spectrogram));
  }
  const unmeasured = [];
  for await (const [pour, { samples }] of withMedia(unmeasuredPours)) {
    unmeasured.push({
      ...recordedClip({ ...pour, log: null, container: null }, samples, spectrogram),
      isMeasured: false,
    });
  }
  const recordedNoises = [];
  for (const [path, sound] of decodeInTurn(noisePaths)) {
    const samples = await wholeSound(sound);
    if (samples.length < SAMPLE_RATE_HZ) throw new InputError(`${path} is under a second long. Give a longer noise.`);
    recordedNoises.push(levelledPower(samples, spectrogram));
  }
  const noiseCount = Math.min(600, (from ? 40 : 8) + Math.round((pours.length + simulatedPours) / 4));
  return {
    spectrogram,
    recorded: [...byContainer.values()],
    unmeasured,
    simulated: Array.from({ length: simulatedPours }, (_, i) => simulatedClip(seed, i, spectrogram)),
    robots: Array.from({ length: simulatedPours }, (_, i) => robotClip(seed, i, spectrogram)),
    recordedNoises,
    madeUpNoises: Array.from({ length: noiseCount }, (_, i) => levelledPower(madeUpNoise(seed, i), spectrogram)),
    hiss: levelledPower(hiss(seed), spectrogram),
    keepsPitch: Boolean(from),
  };
}

/** `stepsTaken` is how far a checkpoint has come. */
export async function psnnRPlan(data: TrainingData, stepsTaken = 0): Promise<TrainingPlan> {
  const { pours, simulatedPours, steps, seed, from } = data;
  if (!pours.length && !simulatedPours) {
    throw new InputError("There is nothing to train on. Give --data or --simulated.");
  }
  const contentsOf = (isSimulated: boolean, before: string[] = []): string[] => {
    const labels = pours.map(({ labels }) => labels).filter(({ origin }) => (origin === "simulated") === isSimulated);
    return [...new Set([...before, ...labels.map(({ content }) => usualContent(content) ?? content)])].sort();
  };
  const heardContents = contentsOf(false, from?.network.heardContents);
  const simulatedContents = contentsOf(true, from?.network.simulatedContents);
  // An initial-fill model reads the audio model's state, so it cannot outlast a change to that.
  const { audio, vision } = from?.network ?? { audio: AUDIO, vision: VISION };
  const network = { architecture: "psnn-r", heardContents, simulatedContents, audio, vision } as const;
  const parts = from && partsOf(from.network, from.weights);
  // It takes minutes to make, and only the audio model needs it.
  const dataset = stepsTaken < steps ? await audioDataset(data, audio.spectrogram) : null;
  const { batchWindows, ...optimiser } = from ? ADAPTING : FROM_NOTHING;
  const objective: Objective = {
    shapes: audioShapes(audio),
    loss: (random, weights) => audioLoss(random, dataset!, audio, weights, batchWindows),
    ...optimiser,
  };
  const start = (): Float32Array => parts?.audio.slice() ?? firstWeights(objective.shapes, seed);
  return {
    seed,
    stages: [
      { setting: "audio", network, start, objective, steps },
      ...vision ? [{ ...await visionStage(vision, pours, steps, seed, parts?.vision), network }] : [],
    ],
  };
}
