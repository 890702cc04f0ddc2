import * as tf from "@tensorflow/tfjs-core";
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gru } from "../../models/networks/gru.ts";
import { audioNetwork, containerInputsOf } from "../../models/networks/psnn_r/audio.ts";
import { psnnR, psnnRShapes } from "../../models/networks/psnn_r/model.ts";
import { readingOf } from "../../models/networks/psnn_r/outputs.ts";
import { convolve, initialWeights, tensorsOf } from "../../models/networks/weights.ts";
import { loadModel, readModel } from "../../models/storage/store.ts";
import { cup } from "../../src/physics/container.ts";
import { CONTENTS } from "../../src/physics/contents.ts";
import { Random } from "../../src/random.ts";
import { firstMismatch } from "../../src/recording/compare.ts";
import { bandPowerOf } from "../../src/signal/spectrogram.ts";
import { registerWasmGradients } from "../../src/training/backend/wasm_gradients.ts";
import { writeFeatures } from "../../src/training/psnn_r/audio_loss.ts";
import { assertNear } from "../support/checks.ts";
import { inScratch, ROOT } from "../support/cli.ts";
import { pourSound } from "../support/sounds.ts";
import { shippedModel } from "../support/trials.ts";

registerWasmGradients();

function stepThrough(run, samples, nextSize = () => 3200) {
  const readings = [];
  for (let at = 0; at < samples.length;) {
    const size = Math.min(nextSize(), 3200 - at % 3200);
    run.hear(samples.subarray(at, at += size));
    if (at % 3200 === 0 && at <= samples.length) readings.push(run.step({ frame: null }));
  }
  return readings;
}

Deno.test("stepping psnn-r equals its training pass, however the sound is chunked, and leaks no tensor", () => {
  const random = new Random(1, "test");
  const { audio } = readModel("psnn-r").network;
  const network = { audio, heardContents: ["water"] };
  const weights = tensorsOf(psnnRShapes(network), initialWeights(psnnRShapes(network), random));
  const sounds = [1, 2].map((seed) => pourSound(seed).samples.subarray(0, 20 * 3200));
  const features = new Float32Array(40 * audio.spectrogram.bands * 8);
  sounds.forEach((samples, i) =>
    writeFeatures(bandPowerOf(samples, audio.spectrogram), audio.spectrogram.bands, features, i, 2)
  );
  const containers = [null, cup("mug", 80, 60, 100)];
  const rows = audioNetwork(audio, weights, {
    features,
    containerInputs: new Array(20).fill(containers.map((each) => containerInputsOf(audio.spectrogram, each))).flat(),
    hiddenState: new Float32Array(2 * audio.hiddenUnits),
  }).outputs
    .arraySync();
  const openModel = psnnR(network, weights);
  const open = (container) => openModel({ container, content: CONTENTS.water, pourer: "robot" });
  // The first run makes the tensors that all share.
  stepThrough(open(null), sounds[0]);
  const tensors = tf.memory().numTensors;
  sounds.forEach((samples, sequence) => {
    const readings = stepThrough(open(containers[sequence]), samples, () => random.integer(1, 2000));
    assert.equal(new Set(readings.map(({ pouring }) => pouring)).size, 20);
    readings.forEach((reading, window) => {
      const expected = readingOf(audio.outputs, rows[2 * window + sequence]);
      assert.equal(firstMismatch("reading", reading, expected, 1e-3), null);
    });
  });
  assert.equal(tf.memory().numTensors, tensors);
});

Deno.test("the shipped model hears the same 30 dB quieter, and no pour in silence", () => {
  const hear = (samples) => stepThrough(shippedModel.open({ container: null, content: CONTENTS.water }), samples);
  const { samples } = pourSound(3);
  const quiet = hear(samples.map((x) => x / 32));
  hear(samples).forEach(({ fill }, i) => assertNear(quiet[i].fill, fill, 0.002));
  assert.ok(hear(new Float32Array(32000)).every(({ pouring }) => pouring < 0.1));
});

Deno.test("a content that was heard only in simulation gets a wider interval, and the same fill", () => {
  const { samples } = pourSound(3);
  const [water, milk] = [CONTENTS.water, CONTENTS.milk].map((content) =>
    stepThrough(shippedModel.open({ container: null, content }), samples)[20]
  );
  assert.equal(milk.fill, water.fill);
  assertNear((milk.fillHigh - milk.fillLow) / (water.fillHigh - water.fillLow), 1.25, 0.01);
});

function assertGradients(output, shapes) {
  const random = new Random(2, "test");
  const draw = (shape) =>
    tf.tensor(Float32Array.from({ length: tf.util.sizeFromShape(shape) }, () => 0.5 * random.noise()), shape);
  const inputs = shapes.map(draw);
  const mix = draw(output(...inputs).shape);
  const loss = (...values) => tf.sum(tf.mul(output(...values), mix));
  tf.grads(loss)(inputs).forEach((gradient, which) => {
    const direction = draw(shapes[which]);
    const lossAt = (step) => loss(...inputs.with(which, tf.add(inputs[which], tf.mul(direction, step)))).dataSync()[0];
    assertNear(
      tf.sum(tf.mul(gradient, direction)).dataSync()[0],
      (lossAt(1e-3) - lossAt(-1e-3)) / 2e-3,
      0.02,
      `input ${which}`,
    );
  });
}

Deno.test("the recurrence's gradients match finite differences", () => {
  for (const restarts of [undefined, Uint8Array.of(1, 0, 0, 0, 0, 1, 1, 0, 0, 0)]) {
    assertGradients((inputs, kernel) => gru(inputs, kernel, new Float32Array(8).fill(0.3), restarts), [
      [10, 12],
      [4, 12],
    ]);
  }
});

Deno.test("a sequence that restarts goes on as if it had only then begun", () => {
  const [inputs, kernel] = [[5, 12], [4, 12]].map((shape, seed) => tf.randomNormal(shape, 0, 1, "float32", seed + 1));
  assert.deepEqual(
    gru(inputs, kernel, new Float32Array(4), Uint8Array.of(0, 0, 1, 0, 0)).arraySync().slice(2),
    gru(tf.slice(inputs, 2), kernel, new Float32Array(4)).arraySync(),
  );
});

Deno.test("a convolution's gradients on WebAssembly match finite differences", () => {
  const output = (x, kernel, bias) => convolve({ "c/kernel": kernel, "c/bias": bias }, "c", x, [1, 2]);
  assertGradients(output, [[2, 4, 8, 2], [3, 5, 2, 3], [3]]);
});

Deno.test("a damaged, mismatched or newer model is refused, with which it is", () =>
  inScratch((dir) => {
    const refusal = (name, change) => {
      cpSync(`${ROOT}/models/psnn-r`, dir, { recursive: true });
      const path = `${dir}/${readdirSync(dir).find((file) => file.startsWith(name))}`;
      writeFileSync(path, change(readFileSync(path, "latin1")), "latin1");
      return () => loadModel(dir);
    };
    assert.throws(refusal("weights", (text) => text.slice(4)), /damaged weights/);
    assert.throws(refusal("model", (text) => text.slice(4)), /not JSON/);
    assert.throws(
      refusal("model", (text) => text.replace('"hopSamples": 640', '"hopSamples": 320')),
      /a wrong "network.audio.spectrogram.hopSamples"/,
    );
    assert.throws(refusal("model", (text) => text.replace(/"hiddenUnits": \d+/, '"hiddenUnits": 7')), /do not fit/);
    assert.throws(refusal("model", (text) => text.padEnd(21e6)), /larger than 20 MB/);
    assert.throws(
      refusal("model", (text) => text.replace(/"formatVersion": \d/, '"formatVersion": 3')),
      /newer release/,
    );
  }));
