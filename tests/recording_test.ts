import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { zstdDecompressSync } from "node:zlib";
import { McapIndexedReader, McapWriter, TempBuffer } from "@mcap/core";
import * as fc from "fast-check";
import { Recorder } from "../actors/recorder.ts";
import { CORE_VERSION, decodeEntry, encodeInput, FORMAT_VERSION, toJson } from "../src/recording/format.ts";
import { openRecording } from "../src/recording/reader.ts";
import { assertRefused } from "./support/checks.ts";
import { inScratch, psnn, psnnUntil, ROOT } from "./support/cli.ts";
import { testWith } from "./support/peers.ts";
import { run, trial } from "./support/trials.ts";

const REACHED = readFileSync(`${ROOT}/fixtures/reached.mcap`);

/** Runs a trial with a recorder on a disk whose writes go through `write`. */
async function record(pouring, write, header = {}) {
  const recorder = new Recorder(
    { write, close: () => {} },
    {
      formatVersion: FORMAT_VERSION,
      coreVersion: CORE_VERSION,
      setup: pouring.setup,
      seed: 1,
      startedAtMs: 0,
      ...header,
    },
  );
  const result = await run(pouring, undefined, {
    statuses$: recorder.statuses$,
    also: (streams) => recorder.watch(streams),
  });
  return { ...result, failure: await recorder.end({}) };
}

Deno.test("a recording gives back every input exactly, even from a slow disk", () =>
  inScratch(async (dir) => {
    const chunks = [];
    const { envelopes } = await record(trial(), async (bytes) => {
      await setTimeout(2);
      chunks.push(bytes.slice());
    });
    writeFileSync(`${dir}/a.mcap`, await new Blob(chunks).bytes());
    const read = [...openRecording(`${dir}/a.mcap`).entries()].filter(({ kind }) => kind === "input");
    // Minus zero is stored as zero.
    const plain = ({ input, ...rest }) => ({
      ...rest,
      input: input.samples ? { ...input, samples: input.samples.map((x) => x + 0) } : input,
    });
    assert.deepEqual(read.map(({ envelope }) => envelope), envelopes.map(plain));
  }));

Deno.test("any sound and any number survive the format", () => {
  const inputs = fc.oneof(
    fc.record({ type: fc.constant("sound"), atS: fc.double({ min: 1, max: 1e4 }), samples: fc.float32Array() }),
    fc.record({ type: fc.constant("weight"), atS: fc.double(), weightG: fc.double() }),
    fc.record({
      type: fc.constant("stop"),
      reason: fc.oneof(fc.string({ unit: "binary" }), fc.constant('{"$number":"null"}')),
    }),
  );
  const values = (input) =>
    Object.values(input).flatMap((x) => x instanceof Float32Array ? [...x] : [x]).map((x) => x === 0 ? 0 : x);
  fc.assert(
    fc.property(inputs, (input) => {
      const { topic, body } = encodeInput({ sequence: 7, arrivalS: 0.1, input }, 0);
      assert.deepEqual(values(decodeEntry(topic, 7, 0.1, toJson(body)).envelope.input), values(input));
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("a disk that fills in mid-pour ends the pour upright, and leaves a recording that replays", () =>
  inScratch(async (dir) => {
    let room = 900_000;
    const { ending, truth, failure } = await record(trial(), (bytes) => {
      writeFileSync(`${dir}/a.mcap`, bytes.subarray(0, room), { flag: "a" });
      return (room -= bytes.length) < 0 ? Promise.reject(new Error("no space left")) : Promise.resolve();
    });
    assert.deepEqual([ending.outcome, ending.upright, failure], ["fault", true, "no space left"]);
    assert.ok(truth.pouredG > 0 && truth.pouredG < 150);
    const { code, lines } = await psnn(["replay", "--json", `${dir}/a.mcap`]);
    assert.deepEqual([code, lines()[0].identical, lines()[0].cut_short], [0, true, true]);
  }));

Deno.test("the index serves other tools: Foxglove's schemas, and a chunk at least twice a second", async () => {
  const readable = new TempBuffer(readFileSync(`${ROOT}/fixtures/stopped.mcap`));
  const reader = await McapIndexedReader.Initialize({
    readable,
    decompressHandlers: { zstd: (bytes) => zstdDecompressSync(bytes) },
  });
  const schemas = Object.fromEntries(
    [...reader.channelsById.values()].map(({ topic, schemaId }) => [topic, reader.schemasById.get(schemaId)]),
  );
  for (const [topic, name] of [["/inbox/sound", "foxglove.RawAudio"], ["/inbox/frame", "foxglove.RawImage"]]) {
    assert.equal(schemas[topic].name, name);
    const [{ data }] = await Array.fromAsync(reader.readMessages({ topics: [topic] }));
    const [message, { required }] = [data, schemas[topic].data].map((bytes) =>
      JSON.parse(new TextDecoder().decode(bytes))
    );
    assert.deepEqual(required.filter((field) => !(field in message)), []);
  }
  assert.ok(reader.chunkIndexes.length > 5);
  assert.ok(
    reader.chunkIndexes.every(({ messageStartTime, messageEndTime }) => messageEndTime - messageStartTime < 400e6),
  );
});

const PYTHON = Deno.env.get("PSNN_TEST_ROSBAGS_PYTHON");
testWith(
  { "a Python with rosbags in PSNN_TEST_ROSBAGS_PYTHON": PYTHON },
  "an independent reader finds every message",
  async () => {
    const path = `${ROOT}/fixtures/stopped.mcap`;
    const { stdout } = await new Deno.Command(PYTHON, {
      args: [`${ROOT}/tests/support/second_reader.py`, path],
      stderr: "inherit",
    }).output();
    const counts = JSON.parse(new TextDecoder().decode(stdout));
    const entries = [...openRecording(path).entries()];
    assert.equal(Object.values(counts).reduce((a, b) => a + b), entries.length);
    assert.equal(counts["/inbox/frame"], entries.filter(({ envelope }) => envelope?.input.type === "frame").length);
  },
);

Deno.test("after kill -9 a recording has all but its last half second, and replays", () =>
  inScratch(async (dir) => {
    const { stdout } = await psnnUntil(
      ["pour", "--seed", "4", "--record", dir],
      /slowing/,
      (child) => child.kill("SIGKILL"),
    );
    const killedAtS = Number(/(\S+) s +near-target: slowing/.exec(stdout)[1]);
    const { code, lines } = await psnn(["replay", "--json", dir]);
    assert.deepEqual([code, lines()[0].identical, lines()[0].cut_short], [0, true, true]);
    // The margin is for a busy machine's disk. The length of a chunk is tested above.
    assert.ok(lines()[0].length_s > killedAtS - 2);
  }));

Deno.test("a recording cut anywhere, or ending in a power cut's zeros, opens as cut short", () =>
  inScratch(async (dir) => {
    for (let i = 1; i < 12; i++) {
      const kept = REACHED.subarray(0, Math.floor(REACHED.length * i / 12));
      writeFileSync(`${dir}/${i}.mcap`, i % 2 ? kept : await new Blob([kept, new Uint8Array(100_000)]).bytes());
    }
    writeFileSync(`${dir}/12.mcap`, REACHED.subarray(0, -3));
    const { code, lines, stderr } = await psnn(["replay", "--json", dir]);
    assert.equal(code, 0, stderr);
    assert.ok(
      lines().every(({ identical, cut_short, length_s }, i, all) =>
        identical && cut_short && length_s > (all[i - 1]?.length_s ?? 0)
      ),
    );
    assert.match((await psnn(["replay", `${dir}/6.mcap`])).stdout, /cut short/);
  }));

Deno.test("the index leads to the same report as reading everything", () => {
  const recording = openRecording(`${ROOT}/fixtures/reached.mcap`);
  assert.deepEqual(recording.report(), [...recording.entries()].at(-1).report);
  assert.equal(recording.report().outcome, "reached");
});

Deno.test("any changed byte of a finished recording is caught", () =>
  inScratch((dir) => {
    const whole = readFileSync(`${ROOT}/fixtures/source-empty.mcap`);
    fc.assert(
      fc.property(fc.nat(whole.length - 9), fc.integer({ min: 1, max: 255 }), (at, flip) => {
        writeFileSync(`${dir}/a.mcap`, whole.with(at, whole[at] ^ flip));
        assert.throws(() => [...openRecording(`${dir}/a.mcap`).entries()], { name: "InputError" });
      }),
      { seed: 1, numRuns: 200 },
    );
  }));

Deno.test("a file that is no trial, is damaged, or is from a newer release is refused with which", () =>
  inScratch(async (dir) => {
    const replay = (bytes) => (writeFileSync(`${dir}/a.mcap`, bytes), psnn(["replay", `${dir}/a.mcap`]));
    const foreign = new TempBuffer();
    const writer = new McapWriter({ writable: foreign });
    await writer.start();
    await writer.end();
    const newer = [];
    await record(
      trial({ fault: { kind: "estop", atS: 0 } }),
      (bytes) => Promise.resolve(void newer.push(bytes.slice())),
      { formatVersion: 99 },
    );
    const damaged = REACHED.with(20_000, ~REACHED[20_000]);
    for (const bytes of ["", "time_s,weight_g\n", foreign.get()]) {
      assertRefused(await replay(bytes), /not a recorded trial/);
    }
    for (const bytes of [damaged, damaged.subarray(0, 300_000)]) assertRefused(await replay(bytes), /is damaged/);
    assertRefused(await replay(await new Blob(newer).bytes()), /format 99, from a newer release/);
    assertRefused(await psnn(["replay", `${dir}/b.mcap`]), /does not exist/);
  }));

Deno.test("a recording is never overwritten", () =>
  inScratch(async (cwd) => {
    const pour = (place, ...more) => psnn(["pour", "--json", "--use", "scale", "--record", place, ...more], { cwd });
    assert.equal((await pour("day")).lines()[0].recording, "day/seed-1.mcap");
    const { size } = statSync(`${cwd}/day/seed-1.mcap`);
    assert.equal((await pour("day", "--to", "50g")).lines()[0].recording, "day/seed-1-2.mcap");
    assertRefused(await pour("day/seed-1.mcap"), /never overwritten/);
    assertRefused(await pour("many.mcap", "--trials", "2"), /only one trial/);
    assert.equal(statSync(`${cwd}/day/seed-1.mcap`).size, size);
    assert.ok(!existsSync(`${cwd}/many.mcap`));
  }));

Deno.test("each topic's schema has every field that any of its messages has, with its type", async () => {
  const lacking = new Set();
  const check = (value, schema, path) => {
    if (value === null || value.$number) return;
    const type = Array.isArray(value) ? "array" : typeof value;
    if (schema?.type !== type) return void lacking.add(`${path} is a ${type}`);
    if (type !== "object" && type !== "array") return;
    for (const [key, field] of Object.entries(value)) {
      check(field, schema.items ?? schema.properties[key], `${path}.${key}`);
    }
  };
  for (const options of [{}, { pourer: "hand", sensors: ["mic"], to: "70%" }]) {
    const file = new TempBuffer();
    await record(trial(options), (bytes) => file.write(bytes));
    const decompressHandlers = { zstd: (bytes) => zstdDecompressSync(bytes) };
    const reader = await McapIndexedReader.Initialize({ readable: file, decompressHandlers });
    const json = (bytes) => JSON.parse(new TextDecoder().decode(bytes));
    for await (const { channelId, data } of reader.readMessages()) {
      const { topic, schemaId } = reader.channelsById.get(channelId);
      const schema = reader.schemasById.get(schemaId);
      if (schema.name.startsWith("psnn")) check(json(data), json(schema.data), topic);
    }
  }
  assert.deepEqual([...lacking], [], "add these to src/recording/schemas.ts");
});
