import { runTrial } from "../../actors/trial.ts";
import { useWasmBackend } from "../../models/backend.ts";
import { loadModel } from "../../models/store.ts";
import { simulatedTrial } from "../../src/cli/simulated_trial.ts";
import { vesselNamed } from "./sounds.ts";

await useWasmBackend();
export const shippedModel = loadModel("psnn-r");

export function trial({ seed = 1, sensors = ["mic", "camera", "scale"], ...wish } = {}) {
  const usual = {
    to: { unit: "g", value: 150 },
    container: vesselNamed("plastic-cup"),
    content: "water",
    stop: "predict",
  };
  return simulatedTrial({ ...usual, ...wish }, seed, sensors, sensors.includes("mic") ? shippedModel : null);
}

/** Runs a trial flat out, and keeps all that went in and all that happened. */
export async function run({ setup, rig, world }, onMessage = (_message) => {}, options = {}) {
  const envelopes = [];
  const messages = [];
  const ending = await runTrial(setup, rig, {
    pace: "fast",
    watch: ({ envelopes$, messages$ }) => {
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
