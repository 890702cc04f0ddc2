import { driveTrial } from "../../actors/trial.ts";
import { useWasmBackend } from "../../models/backend.ts";
import { loadModel } from "../../models/storage/store.ts";
import { simulatedTrial } from "../../src/trial/simulated_rig.ts";
import { parseTarget } from "../../src/trial/values.ts";

await useWasmBackend();
export const shippedModel = loadModel("psnn-r");

export function trial(
  {
    seed = 1,
    model = shippedModel,
    sensors = undefined,
    stop = "predict",
    to = "150g",
    container,
    content,
    source,
    ...options
  } = {},
  recording = undefined,
) {
  return simulatedTrial(
    { seed, to: parseTarget(to), container, content, source },
    { model, use: sensors, stop },
    options,
    recording,
  );
}

/** Runs a trial flat out, and keeps all that went in and all that happened. */
export async function run(
  { setup, devices, world },
  onMessage = (_message) => {},
  { also = (_streams) => {}, ...options } = {},
) {
  const envelopes = [];
  const messages = [];
  const ending = await driveTrial(setup, devices, {
    pace: "fast",
    watch: ({ envelopes$, messages$ }) => {
      also({ envelopes$, messages$ });
      envelopes$.subscribe((envelope) => envelopes.push(envelope));
      messages$.subscribe((message) => {
        messages.push(message);
        onMessage(message);
      });
    },
    ...options,
  });
  const transitions = messages.filter(({ type }) => type === "transition");
  return { ending, envelopes, messages, truth: world.truth, path: transitions.map(({ state, step }) => step ?? state) };
}

/** What the limiter allows, and the play in the gears. */
export const UPRIGHT_DEG = 7;
