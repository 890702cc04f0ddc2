import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Core } from "../../actors/core.ts";
import { Aligner } from "../../src/signal/aligner.ts";
import { trial } from "../support/trials.ts";

/** Each sample's value is its own number, from 1, so a misplaced one shows. */
const sound = (first, count) => ({
  type: "sound",
  atS: first / 16000,
  samples: Float32Array.from({ length: count }, (_, i) => first + i + 1),
});

Deno.test("whatever is late, doubled, reordered or missing, each sample is heard in its place or as silence", () => {
  const chunks = fc.array(fc.tuple(fc.nat(12_000), fc.integer({ min: 1, max: 5000 }), fc.boolean()), { maxLength: 12 });
  fc.assert(
    fc.property(chunks, (pieces) => {
      const aligner = new Aligner(true);
      const aligned = pieces.flatMap((
        [first, count, expires],
      ) => [...aligner.hear(sound(first, count), 10), ...expires ? aligner.expire() : []]);
      let heard = 0;
      let silent = 0;
      let windows = 0;
      for (const message of aligned) {
        if (message.type === "heard") {
          for (const sample of message.samples) {
            heard++;
            if (sample === 0) silent++;
            else assert.equal(sample, heard);
          }
          continue;
        }
        assert.deepEqual([message.index, heard, message.missingSamples], [windows, ++windows * 3200, silent]);
        silent = 0;
      }
    }),
    { seed: 1 },
  );
});

Deno.test("no sample that comes in time is lost, however the sound is cut and whatever is repeated", () => {
  const chunks = fc.array(fc.tuple(fc.integer({ min: 1, max: 5000 }), fc.nat(4000)), { maxLength: 12 });
  fc.assert(
    fc.property(chunks, (pieces) => {
      const aligner = new Aligner(true);
      let sent = 0;
      const aligned = pieces.flatMap(([fresh, repeated]) => {
        const first = Math.max(0, sent - repeated);
        return aligner.hear(sound(first, (sent += fresh) - first), 10);
      });
      assert.deepEqual(aligned.flatMap(({ samples = [] }) => [...samples]), [...sound(0, sent).samples]);
    }),
    { seed: 1, numRuns: 40 },
  );
});

Deno.test("in whatever order they come, a window takes the newest picture, weight and tilt, and none of the last one's", () => {
  fc.assert(
    fc.property(fc.array(fc.array(fc.nat(20), { maxLength: 5 }), { maxLength: 6 }), (windows) => {
      const aligner = new Aligner(false);
      for (const stamps of windows) {
        for (const atS of stamps) {
          aligner.see({ atS });
          aligner.weigh({ atS, weightG: atS });
          aligner.tilt({ atS, tiltDeg: atS });
        }
        const [{ frame, weightG, tiltDeg }] = aligner.expire();
        const newest = stamps.length ? Math.max(...stamps) : null;
        assert.deepEqual([frame?.atS ?? null, weightG, tiltDeg], [newest, newest, newest]);
      }
    }),
    { seed: 1 },
  );
});

Deno.test("sound stamped in the future closes no window", () => {
  assert.deepEqual(new Aligner(true).hear(sound(160_000, 160), 0.1), []);
});

Deno.test("a window closes on its last sample with the newest weight, or at its deadline with what is missing marked", () => {
  const core = new Core(trial().setup);
  const windows = [];
  core.bus.on("window").subscribe(({ missingSamples, weightG }) =>
    windows.push([core.bus.clock.nowS, missingSamples, weightG])
  );
  core.start();
  const inputs = [
    [0.1, { type: "weight", atS: 0.09, weightG: 7 }],
    [0.11, { type: "weight", atS: 0.02, weightG: 6 }],
    [0.21, sound(0, 4000)],
    [0.6, { type: "tick" }],
  ];
  inputs.forEach(([arrivalS, input], sequence) => core.receive({ sequence, arrivalS, input }));
  core.stop();
  assert.deepEqual(windows, [[0.21, 0, 7], [0.55, 2400, null]]);
});
