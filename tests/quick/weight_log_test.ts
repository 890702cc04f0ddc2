import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import * as fc from "fast-check";
import { listPours } from "../../src/dataset/pour_folder.ts";
import { loggedAt, readAll } from "../../src/dataset/pour_set.ts";
import { parseWeightLog } from "../../src/dataset/weight_log.ts";
import { assertNear } from "../support/checks.ts";
import { inScratch } from "../support/cli.ts";

/** 400 g, from 1 s to 11 s. */
const pouredG = (timeS) => Math.min(400, Math.max(0, 40 * (timeS - 1)));
const timesAt = (hz) => Array.from({ length: 14 * hz + 1 }, (_, i) => i / hz);
const table = (header, rowAt, hz = 4) => [header, ...timesAt(hz).map((t) => rowAt(t, pouredG(t)))].join("\r\n");
const logOf = (weightAt, hz) => table("time_s,weight_g", (t, g) => `${t},${weightAt(t, g)}`, hz);
const read = (text) => parseWeightLog(text, "a.csv", 421);

function assertAsClean(text, note, withinG = 0.1) {
  const { log, notes } = read(text);
  for (const t of timesAt(4)) {
    assertNear(loggedAt(log.timesS, log.weightsG, t), pouredG(t), withinG, `${notes}: ${t} s`);
  }
  if (note) assert.match(notes.join("\n"), note);
  else assert.deepEqual(notes, []);
}

const clock = (fromS, t) => new Date(1000 * (fromS + t)).toISOString();

Deno.test("a log reads the same by any clock, and in any unit that it names", () => {
  for (
    const text of [
      table("time [sec]\tweight\tunit", (t, g) => `${t}\t${212 + g}\t${t < 0.5 ? "g" : ""}`),
      table("time_s,weight_g,unit", (t, g) => `${t},${(212 + g) / 28.3495},oz`),
      table("Time (ms);Mass (kg)", (t, g) => `${1000 * t};${(0.212 + g / 1000).toFixed(4).replace(".", ",")}`),
      table("Time,Weight\n(ms),(kg)", (t, g) => `${1000 * t},${g / 1000}`),
      table("millis,lbs", (t, g) => `${1000 * t},${g / 453.592}`),
      table("t,weight", (t, g) => `${t} s,${g / 1000} kg`),
      table("%time,field.data", (t, g) => `${1_700_000_000_000_000_000n + BigInt(t * 1e9)},${g}`),
      table("timestamp,weight_g", (t, g) => `${1.7e12 + 1000 * t},${g}`),
      table("time_s,weight_g", (t, g) => `${1.7e9 + t},${g}`),
      table("Starting...", (t, g) => `${clock(36_660, t).slice(11, 23)} -> ${g}`),
      table("10:10:58.000 -> Tare complete", (t, g) => `${clock(36_660, t).slice(11, 23)} -> Weight: ${g} g`),
      table("timestamp,weight_g", (t, g) => `${clock(86_395, t)},${g}`),
      table("Date,Time,Weight (g)", (t, g) => `1/2/2024,${clock(46_795, t).slice(11, 19).replace(/^13/, "1")} PM,${g}`),
      table("elapsed,weight_g", (t, g) => `0:${t.toFixed(2).padStart(5, "0")},${g}`),
    ]
  ) assertAsClean(text);
});

Deno.test("a spike of any size, either way, anywhere, is passed over and named by its row", () => {
  for (const spikeG of [2400, 60, -60, -212, -90_000]) {
    for (const [row, atS] of timesAt(4).entries()) {
      const text = logOf((t, g) => 212 + g + (t === atS ? spikeG : 0));
      // A corner of the line is cut, and with the first reading gone the next is the one to name.
      assertAsClean(text, row ? new RegExp(`row ${row + 2}: `) : /row [23]: /, 10);
    }
  }
  assertAsClean(logOf((t, g) => t === 3 ? 2723 : 212 + g), /^a.csv, row 14: the weight spikes to 2723 g/);
});

Deno.test("a missing reading, a knock, a first zero, a tare and a lifted container are mended and named", () => {
  for (const word of ["inf", "NaN", "ovf", ""]) assertAsClean(logOf((t, g) => t === 3 ? word : g), /row 14: weight_g/);
  const knockG = (t) => t > 5 && t < 5.8 ? Math.sin(Math.PI * (t - 5) / 0.8) : 0;
  for (const peakG of [300, -300]) assertAsClean(logOf((t, g) => g + peakG * knockG(t), 20), /spikes/, 15);
  const swirlG = (t) => t > 11.5 && t < 13.5 ? 50 * Math.sin(16 * (t - 11.5)) : 0;
  assertAsClean(logOf((t, g) => g + swirlG(t), 12), /spikes/, 12);
  for (const cupG of [212, 20]) assertAsClean(logOf((t, g) => t ? cupG + g : 0), /row 2: the weight is 0 g/);
  assertAsClean(logOf((t, g) => t < 0.5 ? 0.3 : 1212 + g), /row 4: .* before the pour/);
  for (const atS of [0.5, 2.5, 6, 10]) {
    for (const cupG of [0, 212].slice(atS < 1 ? 1 : 0)) {
      assertAsClean(logOf((t, g) => t < atS ? cupG + g : g - pouredG(atS)), new RegExp(`row ${4 * atS + 2}: `), 3);
    }
  }
  assertAsClean(logOf((t, g) => t < 13 ? 212 + g : 0), /row 54: .* after the pour/);
  assertAsClean(logOf((t, g) => t < 14 ? g : g + 20), /row 58: .* as the log ends/);
});

Deno.test("a log that no pour could make is refused, with its cause", () => {
  const refused = (weightAt, why) => assert.throws(() => read(logOf(weightAt)), why);
  refused((_, g) => 84_000 + 420 * g, /rises by 168 kg, which is more than this container holds \(421 g\).*raw counts/);
  refused((_, g) => 3 * g, /rises by 1200 g/);
  refused((t, g) => t < 6 ? 212 + g : 0, /row 26: the weight jumps from 402 g to 0 g during the pour/);
  refused((t, g) => t < 6 ? g : g + 150, /row 26: the weight jumps .* during the pour/);
  refused((t, g) => t < 6 ? g : g - 120, /row 26: the weight jumps .* during the pour/);
  refused((t, g) => t > 6 ? "nan" : g, /row 27: weight_g is "nan", one of 32 such/);
  assert.throws(() => parseWeightLog(logOf((_, g) => 420 * g), "a.csv"), /more than any container holds/);
  assert.match(read(logOf((_, g) => g / 28.35)).notes[0], /If it is in ounces/);
});

Deno.test("an ordinary log is left alone, whatever its flow, noise, steps and rates", () => {
  const scale = fc.record({
    flows: fc.array(fc.constantFrom(0, 3, 10, 40, 80, 150), { minLength: 12, maxLength: 12 }),
    stepG: fc.constantFrom(0.01, 1, 2, 2.835),
    rates: fc.constantFrom([1, 1], [4, 4], [10, 10], [80, 80], [50, 2], [10, 1]),
    noise: fc.array(fc.integer({ min: -100, max: 100 }), { minLength: 17, maxLength: 17 }),
    cupG: fc.constantFrom(0, 212),
  });
  fc.assert(fc.property(scale, ({ flows, stepG, rates: [loggedHz, weighedHz], noise, cupG }) => {
    const weightAt = (t) => {
      const reading = Math.floor(t * weighedHz + 1e-9);
      const poured = flows.reduce(
        (sum, flow, i) => sum + flow * Math.min(1, Math.max(0, reading / weighedHz - 1.5 - i)),
        0,
      );
      return (stepG * Math.round((cupG + poured + noise[reading % 17] / 100) / stepG)).toFixed(2);
    };
    assert.deepEqual(parseWeightLog(logOf(weightAt, loggedHz), "a.csv").notes, []);
  }));
});

const inSet = (files, use) =>
  inScratch((dir) => {
    for (const [name, data] of Object.entries({ "a.wav": "", "b.wav": "", ...files })) {
      writeFileSync(`${dir}/${name}`, data);
    }
    use(() => readAll(listPours(dir)));
  });
const CLEAN = logOf((_, g) => g);

Deno.test("the case of a file's name, of a split or of a container's name does not matter", () =>
  inSet(
    { "a.CSV": CLEAN, "B.csv": CLEAN, "Pours.CSV": "file,split,container\na.wav,Train,Mug\nb.wav,TEST.,mug" },
    (load) => {
      const seen = load().map(({ log, labels }) => [log.weightsG.at(-1), labels.split, labels.container]);
      assert.deepEqual(seen, [[400, "train", "Mug"], [400, "test", "Mug"]]);
    },
  ));

Deno.test("sizes, capacities and densities in the wrong unit are refused", async () => {
  for (
    const [cells, why] of [
      ["8,6,11,,", /row 2: the sizes 8, 6, 11 hold 0.4 ml.*not centimetres/],
      ["28,28,20,,", /not centimetres/],
      ["80,60,11,421,", /hold 42.6 ml, but capacity_ml is 421/],
      [",,,1.5,", /Give millilitres/],
      [",,,421,998", /water is 1/],
    ]
  ) {
    const csv = `file,start_s,end_s,top_mm,bottom_mm,height_mm,capacity_ml,density_g_per_ml\na.wav,1,9,${cells}`;
    await inSet({ "pours.csv": csv }, (load) => assert.throws(load, why));
  }
});

Deno.test("UTF-16 with a byte-order mark reads, and Windows-1252 is refused by name", async () => {
  const csv = "file,container,start_s,end_s\na.wav,Größe,1,9\nb.wav,Grüße,1,9";
  const utf16 = () => Buffer.from(`\ufeff${csv}`, "utf16le");
  for (const bytes of [csv, `\ufeff${csv}`, utf16(), utf16().swap16()]) {
    await inSet(
      { "pours.csv": bytes },
      (load) => assert.deepEqual(load().map(({ labels }) => labels.container), ["Größe", "Grüße"]),
    );
  }
  await inSet(
    { "pours.csv": Buffer.from(csv, "latin1") },
    (load) => assert.throws(load, /not valid UTF-8.*Windows-1252/),
  );
});
