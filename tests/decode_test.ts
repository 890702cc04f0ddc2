import { Buffer } from "node:buffer";
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { decodeInTurn, decodeSound, wholeSound } from "../src/media/decode.ts";
import { assertNear } from "./support/checks.ts";
import { inScratch, psnn } from "./support/cli.ts";
import { FFMPEG, ffmpeg, testWith } from "./support/peers.ts";
import { writeSound } from "./support/sounds.ts";

testWith(FFMPEG, "a reader that lags behind ffmpeg's exit still gets every sample", () =>
  inScratch(async (dir) => {
    // These lengths leave the end of the sound in one buffer or another between the two.
    await Promise.all([16, 17, 18, 32, 33, 34, 35, 60].map(async (lengthS) => {
      const samples = Float32Array.from({ length: 16000 * lengthS }, (_, i) => (i % 1000) / 1024);
      await writeSound(`${dir}/${lengthS}.wav`, samples);
      async function* slowly() {
        const sound = decodeSound(`${dir}/${lengthS}.wav`);
        await setTimeout(1000);
        for await (const chunk of sound) yield await setTimeout(2, chunk);
      }
      assert.deepEqual(await wholeSound(slowly()), samples);
    }));
  }));

testWith(
  FFMPEG,
  "files decoded together give the samples and the errors that each gives alone",
  () =>
    inScratch(async (dir) => {
      const noise = (lengthS) =>
        Float32Array.from({ length: 16000 * lengthS }, (_, i) => Math.sin(i * i * lengthS) / 2);
      await writeSound(`${dir}/a.m4a`, noise(1), "-ar", "48000", "-ac", "2");
      await writeSound(`${dir}/b.wav`, noise(2));
      await writeSound(`${dir}/too long to hold.wav`, noise(70));
      await Deno.writeTextFile(`${dir}/bad.wav`, "not sound");
      const outcomeOf = (sound) => wholeSound(sound).catch(({ message }) => message);
      const good = ["a.m4a", "too long to hold.wav", "absent.wav", "b.wav", "a.m4a"];
      for (const names of [good, ["b.wav", "bad.wav", "a.m4a"]]) {
        const paths = names.map((name) => `${dir}/${name}`);
        const outcomes = [];
        for (const [path, sound] of decodeInTurn(paths)) outcomes.push([path, await outcomeOf(sound)]);
        assert.deepEqual(
          outcomes,
          await Promise.all(paths.map(async (path) => [path, await outcomeOf(decodeSound(path))])),
        );
      }
    }),
);

testWith(FFMPEG, "thirty short files start ffmpeg twice", () =>
  inScratch(async (dir) => {
    const names = Array.from({ length: 30 }, (_, i) => `${i}.wav`);
    await writeSound(`${dir}/sound.wav`, new Float32Array(3200));
    for (const name of names) await Deno.link(`${dir}/sound.wav`, `${dir}/${name}`);
    await Deno.writeTextFile(`${dir}/counted`, '#!/bin/sh\necho >> starts\nexec ffmpeg "$@"\n', { mode: 0o755 });
    const { lines } = await psnn(["listen", "--json", ...names], { cwd: dir, env: { FFMPEG_PATH: `${dir}/counted` } });
    assert.deepEqual(lines().map(({ file }) => file), names);
    assert.equal(await Deno.readTextFile(`${dir}/starts`), "\n\n");
  }));

/** Six seconds of hiss, with a click at 5 s. */
const CLICKED = Float32Array.from({ length: 6 * 16000 }, (_, i) => i === 5 * 16000 ? 0.99 : Math.sin(i * i) / 50);

/** Each file alone and in a batch: when its click is heard, and the warnings. */
async function heard(path) {
  const outcomeOf = async (decode) => {
    const warnings = [];
    const samples = await wholeSound(decode((text, shiftsTimes) => warnings.push(`${text}${shiftsTimes ? "!" : ""}`)));
    const loudest = samples.reduce((best, sample, i) => Math.abs(sample) > Math.abs(samples[best]) ? i : best, 0);
    return { clickS: loudest / 16000, said: warnings.join("\n") };
  };
  const together = (warn) => ({
    async *[Symbol.asyncIterator]() {
      const paths = [path.replace(/[^/]+$/, "clean.wav"), path];
      for (const [name, sound] of decodeInTurn(paths, warn)) yield* name === path ? sound : [];
    },
  });
  const alone = await outcomeOf((warn) => decodeSound(path, warn));
  assert.deepEqual(await outcomeOf(together), alone);
  return alone;
}

testWith(
  FFMPEG,
  "a silent first track is passed over, and sound that starts late keeps the picture's time",
  () =>
    inScratch(async (dir) => {
      await writeSound(`${dir}/clean.wav`, CLICKED);
      const lavfi = (source) => ["-f", "lavfi", "-t", "7", "-i", source];
      await ffmpeg(...lavfi("anullsrc"), "-i", `${dir}/clean.wav`, "-map", "0", "-map", "1", `${dir}/two.mp4`);
      await ffmpeg(
        ...lavfi("color=s=16x16"),
        "-itsoffset",
        "1",
        "-i",
        `${dir}/clean.wav`,
        "-c:a",
        "flac",
        `${dir}/late.mkv`,
      );
      await ffmpeg(...lavfi("anullsrc"), `${dir}/silent.wav`);
      const [two, late] = [await heard(`${dir}/two.mp4`), await heard(`${dir}/late.mkv`)];
      assertNear(two.clickS, 5, 0.01);
      assert.match(two.said, /silent first sound track, so track 2 is heard.$/);
      assert.deepEqual(late, { clickS: 6, said: "" });
      assert.match((await heard(`${dir}/silent.wav`)).said, /pure silence/);
      // fluent-ffmpeg sets a timer of 20 ms as its output closes.
      await setTimeout(100);
    }),
);

testWith(
  FFMPEG,
  "a hole keeps the later times right where the format can, and it or a cut end is named",
  () =>
    inScratch(async (dir) => {
      const damaged = async (type, spoil) => {
        await writeSound(`${dir}/clean.${type}`, CLICKED);
        const bytes = await Deno.readFile(`${dir}/clean.${type}`);
        await Deno.writeFile(`${dir}/bad.${type}`, spoil(bytes, Math.round(bytes.length / 10)));
        return await heard(`${dir}/bad.${type}`);
      };
      const holed = (bytes, tenth) => bytes.fill(0, 4 * tenth, 5 * tenth);
      const cut = (bytes, tenth) => bytes.subarray(0, 6 * tenth);
      for (const type of ["wav", "mp3", "mkv", "flac", "ogg", "opus"]) {
        assert.match((await damaged(type, cut)).said, /cut short.*ends at [23]\.\d s/, type);
        assert.equal((await damaged(type, (bytes) => bytes)).said, "", type);
      }
      // A recorder that is killed leaves whole pages, and a copy that is interrupted may lack one byte.
      for (const endOf of [(bytes) => Buffer.from(bytes).lastIndexOf("OggS"), (bytes) => bytes.length - 1]) {
        assert.match((await damaged("opus", (bytes) => bytes.subarray(0, endOf(bytes)))).said, /cut short/);
      }
      for (const type of ["flac", "m4a", "opus"]) {
        const { clickS, said } = await damaged(type, holed);
        assertNear(clickS, 5, 0.06, type);
        assert.match(said, /has a hole from [12]\.\d s to [234]\.\d s/);
      }
      assert.match((await damaged("mp3", holed)).said, /times may be early.*!$/);
      assert.equal(
        (await damaged("aac", (bytes) => bytes)).said,
        "",
      );
      await setTimeout(100);
    }),
);
