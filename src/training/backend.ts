/** Picks the back end to train with. */
import * as tf from "@tensorflow/tfjs-core";
import { useWasmBackend } from "../../models/backend.ts";
import { InputError, messageOf } from "../errors.ts";
import { loadNativeTensorflow } from "./native.ts";
import { poolGradient } from "./pool_gradient.ts";
import { registerShortcut, type Shortcut } from "./shortcut.ts";
import { registerWasmGradients } from "./wasm_gradients.ts";

export type Backend = "wasm" | "tfjs-node";

/** `tfjs-node` builds it of seven operations. */
const rectifierSlope: Shortcut = ({ x }, attrs) => (attrs as tf.StepAttrs).alpha ? null : tf.sign(tf.relu(x));

/** `tfjs-node` if it loads, and WebAssembly otherwise. */
export async function useTrainingBackend(wanted?: Backend): Promise<Backend> {
  try {
    if (wanted !== "wasm" && loadNativeTensorflow()) {
      registerShortcut("tensorflow", tf.MaxPoolGrad, poolGradient);
      registerShortcut("tensorflow", tf.Step, rectifierSlope);
      return "tfjs-node";
    }
  } catch (error) {
    console.error(
      `warning: tfjs-node does not load (${messageOf(error).split("\n")[0]}). Run \`deno task native\` again.`,
    );
  }
  if (wanted === "tfjs-node") throw new InputError("tfjs-node has not been built. Run `deno task native` first.");
  await useWasmBackend();
  registerWasmGradients();
  return "wasm";
}
