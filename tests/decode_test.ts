import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { decodeSound, wholeSound } from "../src/devices/decode.ts";
import { inScratch } from "./support/cli.ts";
import { FFMPEG, testWith } from "./support/peers.ts";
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
