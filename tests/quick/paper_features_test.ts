import * as tf from "@tensorflow/tfjs-core";
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { useWasmBackend } from "../../models/backend.ts";
import { METHOD_NAMES } from "../../models/kinds.ts";
import { pouredMm3, resonanceHz } from "../../models/networks/paper/helmholtz.ts";
import { METHODS, openPaperModel, predictionsOf } from "../../models/networks/paper/model.ts";
import { tensorsOf } from "../../models/networks/weights.ts";
import { mean } from "../../src/numbers.ts";
import { capacityMl } from "../../src/physics/container.ts";
import { CONTENTS } from "../../src/physics/contents.ts";
import { Random } from "../../src/random.ts";
import { FeatureReader, FEATURES } from "../../src/signal/features.ts";
import { cropped } from "../../src/signal/picture.ts";
import { registerWasmGradients } from "../../src/training/backend/wasm_gradients.ts";
import { freshProgress, takeStep } from "../../src/training/optimizer.ts";
import { designOf, paperPlan } from "../../src/training/paper/plan.ts";
import { stepThrough } from "../../src/training/paper/windows.ts";
import { assertNear } from "../support/checks.ts";
import { ROOT } from "../support/cli.ts";
import { pourSound, vesselNamed } from "../support/sounds.ts";

await useWasmBackend();
registerWasmGradients();

function heard(name, samples, windowS = 0.2) {
  const reader = new FeatureReader([name], windowS);
  reader.hear(samples);
  return reader.take({})[name];
}

Deno.test("the mel spectrogram has librosa's values, for every length of window", () => {
  const { windows } = JSON.parse(readFileSync(`${ROOT}/fixtures/librosa_mel.json`, "utf8"));
  const samples = Float32Array.from(
    { length: 16000 },
    (_, i) => 0.3 * Math.sin(i * i * 4e-5) + 0.1 * Math.sin(i * 0.17) + 0.02 * (i * i % 1009 / 1009 - 0.5),
  );
  for (const windowS of [0.2, 0.5, 1]) {
    const db = heard("mel", samples, windowS);
    assert.equal(db.length, 25 * 64);
    for (const [frame, text] of Object.entries(windows[windowS])) {
      text.split(" ").forEach((value, band) => assertNear(db[64 * frame + band], +value, 0.04, `${frame}/${band}`));
    }
  }
});

Deno.test("the spectral features of white noise are those of an even spread from 0 to 8 kHz", () => {
  const random = new Random(1, "test");
  const [centroid, spread, skew, kurtosis, rollOff] = heard(
    "moments",
    Float32Array.from({ length: 32000 }, () => random.noise()),
    1,
  );
  [[centroid, 3.9], [spread, 2.25], [skew, 0], [kurtosis, 1.8], [rollOff, 6.6]]
    .forEach(([actual, expected]) => assertNear(actual, expected, 0.2));
});

const frameOf = (greyAt) => ({
  width: 60,
  height: 100,
  pixels: Uint8Array.from({ length: 6000 }, (_, i) => greyAt(i % 60, Math.floor(i / 60))),
});

Deno.test("a picture holds its crop and nothing else, bottom first, and training shifts it by a pixel at most", () => {
  const crop = { x: 10, y: 20, width: 29, height: 66 };
  const isInside = (x, y) => x >= 10 && x < 39 && y >= 20 && y < 86;
  const take = (outside) =>
    new FeatureReader(["picture"], 0.2, crop)
      .take({ frame: frameOf((x, y) => isInside(x, y) ? (y >= 65 ? 200 : 50) : outside) }).picture;
  assert.deepEqual(take(0), take(255));
  const levelOf = (random) => {
    const input = new Float32Array(25 * 64);
    FEATURES.picture.present(take(0), input, random);
    return input.findIndex((grey) => grey < 0);
  };
  const random = new Random(1, "test");
  assert.equal(levelOf(null), 20);
  assert.deepEqual(new Set(Array.from({ length: 40 }, () => levelOf(random))), new Set([19, 20, 21]));
  assert.throws(() => cropped(frameOf(() => 0), { ...crop, x: 40 }, 25, 64), /does not fit/);
});

Deno.test("equation 2 undoes equation 1, which gives a wine bottle its 110 Hz", () => {
  const cavity = { volumeMm3: 750_000, mouthMm2: 283, neckMm: 93 };
  assertNear(resonanceHz(cavity, 0), 110, 1);
  assertNear(pouredMm3(cavity, resonanceHz(cavity, 300_000)), 300_000, 1e-3);
});

const { container } = vesselNamed("metal-cup");
const { samples, startS, endS, fillAt } = pourSound(1, 5);
const timesS = [0, startS, endS];
const pour = {
  labels: { container: "metal-cup", content: "water" },
  container,
  capacityMl: capacityMl(container),
  densityGPerMl: 1,
  startS,
  endS,
  log: { timesS, weightsG: [0, 0, capacityMl(container)], tiltsDeg: [0, 40, 80] },
  fullS: null,
};
const frames = Array.from({ length: 40 }, (_, i) => frameOf((_x, y) => y > 100 - 100 * fillAt(i / 5) ? 60 : 180));

for (const name of METHOD_NAMES) {
  Deno.test(`${name} learns on WebAssembly, and steps as it trained however the sound is chunked`, () => {
    const windowS = name === "psnn-a" || name === "soundnet5" ? 0.5 : 0.2;
    const reader = new FeatureReader(METHODS[name].inputs, windowS);
    const windows = stepThrough(
      pour,
      { samples, frames },
      { hear: (piece) => reader.hear(piece), step: (moment) => ({ taken: reader.take(moment) }) },
    );
    const listed = [{ read: () => pour }];
    const design = designOf(name, "weight", { seed: 1, windowS });
    const { stages: [{ network, start, objective }] } = paperPlan(
      design,
      { train: listed, validation: listed },
      new Map([[pour, windows]]),
    );
    const progress = freshProgress(start());
    if (objective) {
      const lossNow = () => {
        const probe = freshProgress(progress.weights.slice());
        return takeStep(objective, probe, 1, 1), probe.loss;
      };
      const first = lossNow();
      for (let step = 0; step < 4; step++) takeStep(objective, progress, 1, 4);
      assert.ok(lossNow() < first);
    }

    const weights = tensorsOf(METHODS[name].shapes(network), progress.weights);
    const predictions = predictionsOf(network, weights, windows.map(({ taken }) => taken));
    const open = () => openPaperModel(network, weights, { container, content: CONTENTS.water });
    // The first run makes the tensors that all share.
    open();
    const held = () => [tf.memory().numTensors, tf.backend().numDataIds()];
    const before = held();
    const run = open();
    const random = new Random(1, "test");
    const readings = stepThrough(
      pour,
      { samples, frames },
      {
        hear: (piece) => [0, random.integer(1, 3199), 3200].reduce((from, to) => (run.hear(piece.slice(from, to)), to)),
        step: run.step,
      },
    );
    assert.ok(mean(predictions.map(({ pouring }) => Math.abs(pouring - predictions[0].pouring))) > 0);
    readings.forEach(({ pouring }, i) => assertNear(pouring, predictions[i].pouring, 1e-4));
    assert.deepEqual(held(), before);
  });
}
