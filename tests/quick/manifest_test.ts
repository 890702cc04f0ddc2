import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { useWasmBackend } from "../../models/backend.ts";
import { initialWeights } from "../../models/networks/weights.ts";
import { layoutOf, manifestText, parseManifest, UnusableModelError } from "../../models/storage/manifest.ts";
import { loadModel, readModel, saveModel, sha256 } from "../../models/storage/store.ts";
import { cup } from "../../src/physics/container.ts";
import { CONTENTS } from "../../src/physics/contents.ts";
import { Random } from "../../src/random.ts";
import { inScratch, ROOT } from "../support/cli.ts";

await useWasmBackend();
const released = (dir) => readFileSync(`${ROOT}fixtures/released/78894fb/${dir}/model.json`, "utf8");
const [PSNN_R, PSNN_A] = [released("trials/models/a8bd165f11e119ed"), released("psnn-a")];

Deno.test("a model of format 1 keeps its hash, and is saved again with the field's own terms", () => {
  assert.equal(sha256(parseManifest(PSNN_R).identity).slice(0, 16), "a8bd165f11e119ed");
  assert.equal(sha256(parseManifest(PSNN_A).identity).slice(0, 16), "a74497b2c4c899e5");
  const knn = JSON.parse(PSNN_A);
  Object.assign(knn.network, { architecture: "knn", neighbours: { kept: 7, voting: 5 } });
  knn.shapes = { spectra: [7, 64], labels: [7, 2] };
  for (const text of [PSNN_R, PSNN_A, JSON.stringify(knn)]) {
    const { network, weightsSha256 } = parseManifest(text);
    const saved = manifestText(network, weightsSha256, {});
    assert.doesNotMatch(saved, /spread|kept|eye\/|gaze|memory/);
    assert.equal(JSON.stringify(parseManifest(saved).network), JSON.stringify(network));
  }
});

Deno.test("a psnn-r of other bands, layers, outputs and parts is built from its description", () =>
  inScratch((dir) => {
    const { audio } = parseManifest(PSNN_R).network;
    const network = {
      architecture: "psnn-r",
      heardContents: [],
      audio: {
        spectrogram: { ...audio.spectrogram, frameSamples: 2048, bands: 30, lowHz: 60 },
        convolutions: [{ width: 7, stride: 3, filters: 5 }],
        ridgePitches: 4,
        summaryUnits: 9,
        hiddenUnits: 6,
        headUnits: 7,
        outputs: audio.outputs.filter((name) => name !== "baseMm").reverse(),
      },
    };
    const weights = initialWeights(layoutOf(network).shapes, new Random(1, "test")).fill(0);
    // The last bias is of the last output, which is now the fill.
    saveModel(dir, network, weights.fill(0.25, -1), {});
    assert.deepEqual(readModel(dir).network, network);
    const model = loadModel(dir);
    const run = model.open({ container: cup("mug", 80, 60, 100), content: CONTENTS.water, pourer: "robot" });
    run.hear(new Float32Array(3200));
    const { fill, details } = run.step({ frame: null });
    assert.deepEqual([fill, details.baseMm, model.hasVision, model.spectrogram.bands], [0.25, undefined, false, 30]);
  }));

Deno.test("a manifest whose settings hold an object that cannot become text is refused", () => {
  const json = JSON.parse(PSNN_R);
  json.spectrogram.frameSamples = [{ toString: 0 }];
  assert.throws(() => parseManifest(JSON.stringify(json)), UnusableModelError);
});

Deno.test("a manifest with any one value changed is read or refused, and never crashes its reader", () => {
  const { network, weightsSha256 } = parseManifest(PSNN_R);
  const texts = [PSNN_R, PSNN_A, manifestText(network, weightsSha256, {})];
  const paths = fc.array(fc.nat(), { minLength: 1, maxLength: 5 });
  fc.assert(fc.property(fc.constantFrom(...texts), paths, fc.jsonValue(), (text, path, value) => {
    const changed = (node, [pick, ...rest]) => {
      const keys = pick !== undefined && node && typeof node === "object" ? Object.keys(node) : [];
      const key = keys[pick % keys.length];
      return keys.length ? Object.assign(node, { [key]: changed(node[key], rest) }) : value;
    };
    try {
      parseManifest(JSON.stringify(changed(JSON.parse(text), path)));
    } catch (error) {
      assert.ok(error instanceof UnusableModelError, error);
    }
  }));
});

Deno.test("reading a manifest and building a model need nothing that a browser lacks", () => {
  const reached = new Set([`${ROOT}models/storage/build.ts`, `${ROOT}models/backend.ts`]);
  for (const file of reached) {
    const source = readFileSync(file, "utf8");
    assert.doesNotMatch(source, /"node:|Deno\./, file);
    for (const [, path] of source.matchAll(/^import (?!type )[^;]*"(\.[^"]+)";/gm)) {
      reached.add(join(dirname(file), path));
    }
  }
  assert.ok(reached.has(`${ROOT}models/storage/manifest.ts`));
});
