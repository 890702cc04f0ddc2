import * as tf from "@tensorflow/tfjs-core";
import "@tensorflow/tfjs-backend-wasm";

/** WebAssembly runs everywhere, and is the faster back end for one window at a time. */
export async function useWasmBackend(): Promise<void> {
  if (!await tf.setBackend("wasm")) throw new Error("TensorFlow.js could not start its WebAssembly back end");
}
