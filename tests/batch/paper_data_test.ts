import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import * as fc from "fast-check";
import { parseLogTable } from "../../src/dataset/log_table.ts";
import { withMedia } from "../../src/dataset/media.ts";
import { parsePoursCsv } from "../../src/dataset/media_pours.ts";
import { listPours } from "../../src/dataset/pour_folder.ts";
import { readAll, weightAtG } from "../../src/dataset/pour_set.ts";
import { splitPours } from "../../src/dataset/split.ts";
import { tableText } from "../../src/dataset/table.ts";
import { parseWeightLog, weightLogText } from "../../src/dataset/weight_log.ts";
import { InputError } from "../../src/errors.ts";
import { figureOf, meanErrorOz, stopDelaysS, summaryOf } from "../../src/evaluation/figures.ts";
import { scopeOf } from "../../src/training/paper/tasks.ts";
import { assertNear } from "../support/checks.ts";
import { inScratch } from "../support/cli.ts";
import { FFMPEG, testWith } from "../support/peers.ts";
import { writeSound } from "../support/sounds.ts";

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 6, numRuns: 200 });
const styles = fc.record({
  delimiter: fc.constantFrom(",", ";", "\t"),
  newline: fc.constantFrom("\n", "\r\n"),
  start: fc.constantFrom("", "\ufeff"),
  end: fc.constantFrom("", "\n", "\n\n"),
});

Deno.test("a weight log reads back as it was written, however a spreadsheet saves it", () => {
  const reading = fc.tuple(fc.integer({ min: 1, max: 500 }), fc.integer({ min: -500, max: 90_000 }));
  holds(fc.array(reading, { minLength: 1 }), styles, (readings, { delimiter, newline, start, end }) => {
    let atCs = 0;
    const timesS = readings.map(([stepCs]) => (atCs += stepCs) / 100);
    const weightsG = readings.map(([, centigrams]) => centigrams / 100);
    let text = weightLogText({ timesS, weightsG, tiltsDeg: null }).trim().replaceAll(",", delimiter);
    if (delimiter === ";") text = text.replaceAll(".", ",");
    const { log } = parseLogTable(start + (text + end).replaceAll("\n", newline), "a.csv");
    assert.deepEqual(log.timesS, timesS);
    log.weightsG.forEach((weightG, i) => assertNear(weightG, weightsG[i], 1e-9));
  });
});

Deno.test("any name survives pours.csv, and none is a formula there", () => {
  const name = fc.string({ unit: fc.constantFrom(...'ab ,;"=+-@é<\n'), minLength: 1 }).map((text) => text.trim())
    .filter(Boolean);
  holds(fc.array(name, { minLength: 1 }), (names) => {
    const text = tableText(names.map((container, i) => ({ file: `${i}.wav`, container })));
    assert.doesNotMatch(text, /\.wav,"?[=+\-@]/);
    assert.deepEqual(parsePoursCsv(text, ".").map(({ labels }) => labels.container), names);
  });
});

Deno.test("the parsers either read a text or refuse it by name, and never give a number that is not one", () => {
  const body = fc.string({ unit: fc.constantFrom(...'0123456789,,,\n\n.;-e"x '), maxLength: 60 });
  holds(body, (text) => {
    const stages = {
      "a.csv": () =>
        Object.values(parseWeightLog(`time_s,weight_g\n${text}`, "a.csv").log).flat().filter((x) => x !== null),
      "pours.csv": () => readAll(parsePoursCsv(`file,start_s,end_s\ndeno.json,${text}`, ".")).map(({ endS }) => endS),
    };
    for (const [name, stage] of Object.entries(stages)) {
      try {
        assert.ok(stage().every(Number.isFinite));
      } catch (error) {
        if (!(error instanceof InputError && error.message.includes(name))) throw error;
      }
    }
  });
});

testWith(FFMPEG, "logs label their files, and each fault names its row or file", () =>
  inScratch(async (dir) => {
    await writeSound(`${dir}/a.wav`, new Float32Array(5 * 16000));
    const load = async (log, csv) => {
      writeFileSync(`${dir}/a.csv`, `time_s,weight_g\n${log}`);
      if (csv) writeFileSync(`${dir}/pours.csv`, csv);
      const pours = readAll(listPours(dir));
      await Array.fromAsync(withMedia(pours));
      return pours;
    };
    const LOG = "0,200\n1,200\n3,300\n4,300";
    const [pour] = await load(LOG);
    assert.deepEqual([pour.startS, pour.endS, weightAtG(pour, 2), weightAtG(pour, 9)], [1, 3, 50, 100]);
    await assert.rejects(load("0,0\n2,5\n1,9"), /a.csv, row 4: time_s does not increase/);
    await assert.rejects(load("0,0\n\n1,heavy"), /a.csv, row 4: weight_g is "heavy"/);
    await assert.rejects(load("0,0\n2,0.3"), /a.csv: the weight never rises/);
    await assert.rejects(load("0,0\n60,100"), /a.csv: a label is at 60 s, outside the sound/);
    await assert.rejects(load(LOG, "file\na.wav\na.wav"), /row 3: a.wav has a row already/);
    await assert.rejects(load(LOG, "file,crop\na.wav,wide"), /row 2: crop is "wide"/);
    const tar = await load(LOG, "file,content\na.wav,tar");
    assert.throws(() => scopeOf("weight", tar), /density of "tar" is unknown/);
    assert.throws(() => scopeOf("content", tar), /a.csv on, has one content, tar/);
    const known = await load(LOG, "file,content,density_g_per_ml\na.wav,tar,0.92");
    assert.equal(scopeOf("weight", known).trainedFor.densityGPerMl, 0.92);
    // fluent-ffmpeg sets a timer of 20 ms as its output closes.
    await setTimeout(100);
  }));

const poursOf = (count, labels) =>
  Array.from({ length: count }, (_, i) => ({ path: `${Object.values(labels)}-${i}.wav`, labels }));
const sizesOf = (split) => Object.values(split).map(({ length }) => length);

Deno.test("a split is 80/10/10 of each container, keeps a set's own test, and refuses too few pours", () => {
  const [mugs, jars] = [poursOf(20, { container: "mug" }), poursOf(10, { container: "jar" })];
  const both = splitPours([...mugs, ...jars], {}, 1);
  assert.deepEqual(sizesOf(both), [24, 3, 3]);
  assert.deepEqual(splitPours(mugs.toReversed(), {}, 1).test, both.test.slice(0, 2));
  assert.notDeepEqual(splitPours(mugs, {}, 2).test, both.test.slice(0, 2));
  const seen = poursOf(3, { container: "mug", split: "seen" });
  const own = splitPours([...mugs, ...seen], {}, 1);
  assert.deepEqual([sizesOf(own), own.test], [[18, 2, 3], seen]);
  assert.deepEqual(sizesOf(splitPours(seen, { split: "seen" }, 1)), [1, 1, 1]);
  assert.throws(() => splitPours(mugs.slice(0, 2), {}, 1), /mug-0.wav has too few pours/);
});

Deno.test("folds test every pour once, and no pour is ever on two sides", () => {
  holds(fc.integer({ min: 6, max: 50 }), fc.integer({ min: 2, max: 6 }), fc.nat(), (size, count, seed) => {
    const pours = poursOf(size, { container: "mug" });
    const folds = Array.from({ length: count }, (_, index) => splitPours(pours, {}, seed, { index, count }));
    for (const all of [folds.flatMap(({ test }) => test), ...folds.map((fold) => Object.values(fold).flat())]) {
      assert.deepEqual([all.length, new Set(all).size], [size, size]);
    }
  });
});

Deno.test("figures are over windows, intervals over pours, and every class counts alike", () => {
  const pours = [{ truths: [1, 2, 3], answers: [1.1, 2.4, 3.5] }, { truths: [1], answers: [3] }];
  const weight = summaryOf({ task: "weight", pours });
  assert.deepEqual(
    [
      weight.windows,
      weight.within_0_2_oz_pct,
      weight.within_0_4_oz_pct,
      weight.within_0_6_oz_pct,
      weight.mean_error_oz,
    ],
    [4, 25, 50, 75, 0.75],
  );
  assert.deepEqual(weight.mean_error_oz_interval, [0.333, 2]);
  assert.equal(figureOf(pours.slice(1), meanErrorOz).interval, null);
  const never = { timesS: [1, 2, 3, 4, 5], truths: [0, 0, 0, 0, 1], answers: [0, 0, 0, 0, 0] };
  assert.equal(summaryOf({ task: "overflow", classes: ["NotFull", "Full"], pours: [never] }).accuracy_pct, 50);
  assert.deepEqual(stopDelaysS([never, { ...never, answers: [1, 0, 1, 1, 1] }]), [null, -1]);
});
