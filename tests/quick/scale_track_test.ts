import assert from "node:assert/strict";
import { ScaleTrack } from "../../src/estimation/scale_track.ts";

/** Whether the weight counts as fallen back after each reading, and what the filters are given of the last. */
function following(weightsG) {
  const scale = new ScaleTrack({ scaleStepG: 1 });
  scale.tare(100, 0);
  const read = weightsG.map((weightG, i) => [scale.read(100 + weightG, i + 1).addedG, scale.hasFallenBack]);
  return { fallen: read.map(([, hasFallenBack]) => Number(hasFallenBack)).join(""), lastG: read.at(-1)[0] };
}

Deno.test("a weight that falls back to what a display holds counts as nothing, until it rises again", () => {
  assert.deepEqual(following([50, 12, 5, 2, 2]), { fallen: "00011", lastG: 0 });
  assert.deepEqual(following([50, 5, 2, 4]), { fallen: "0010", lastG: 4 });
});

Deno.test("neither a first trickle nor a container that is lifted has fallen back", () => {
  assert.equal(following([1, 2, 3, 2, 2]).fallen, "00000");
  assert.equal(following([40, 50, 1, -60, -2, 55]).fallen, "000000");
});
