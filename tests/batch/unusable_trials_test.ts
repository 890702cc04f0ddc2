import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { basename } from "node:path";
import { trialMedia } from "../../src/dataset/media.ts";
import { readPourFolder } from "../../src/dataset/pour_folder.ts";
import { weightAtG } from "../../src/dataset/pour_set.ts";
import { doubtOf } from "../../src/dataset/trial_doubts.ts";
import { tracksOf } from "../../src/dataset/trial_tracks.ts";
import { openRecording } from "../../src/recording/reader.ts";
import { runTrial } from "../../src/trial/run.ts";
import { assertNear } from "../support/checks.ts";
import { inScratch } from "../support/cli.ts";
import { assertRare, onFreshSeeds } from "../support/rates.ts";
import { trial } from "../support/trials.ts";

const record = (path, options) =>
  runTrial(trial({ to: "300g", ...options }), {
    pace: "fast",
    interrupted: new AbortController().signal,
    record: path,
  });

/** When a recorded pour had poured two thirds of its weight, on the clock that faults are timed by. */
function flowingAtS(path) {
  const { weights, startedS } = tracksOf(openRecording(path));
  return weights.find(({ weightG }) => weightG > (weights[0].weightG + 2 * weights.at(-1).weightG) / 3).atS - startedS;
}

Deno.test("a folder's unusable trials are skipped with their reasons, and the rest have true weights", () =>
  inScratch(async (dir) => {
    const { poured_g } = await record(`${dir}/good.mcap`);
    const atS = flowingAtS(`${dir}/good.mcap`);
    const spoilt = ["cup-missing", "cup-removed", "mic-silent", "scale-frozen", "scale-gone"];
    for (const kind of [...spoilt, "camera-gone"]) await record(`${dir}/${kind}.mcap`, { fault: { kind, atS } });
    writeFileSync(`${dir}/junk.mcap`, "not a trial");
    const { pours, skipped } = readPourFolder(dir);
    assert.deepEqual(skipped.map(({ path }) => basename(path, ".mcap")), ["junk", ...spoilt]);
    for (const { path, reason } of skipped) assert.ok(reason.startsWith(path));
    assert.deepEqual(pours.map(({ path }) => basename(path)), ["camera-gone.mcap", "good.mcap"]);
    assertNear(weightAtG(pours[1].read(), Infinity), poured_g, 3);
    const media = await Promise.all(pours.map((pour) => trialMedia(pour.read())));
    assert.deepEqual(media.map(({ frames }) => frames.length > 0), [false, true]);
    assert.throws(() => readPourFolder(dir, { file: "scale-gone.mcap" }), /no trial that can be used/);
  }));

Deno.test("a scale that only measures raises no warning, so its readings alone tell that it froze or fell silent", () =>
  inScratch(async (dir) => {
    for (const [pourer, missedRate] of [["robot", 0.04], ["hand", 0.15]]) {
      const doubts = await onFreshSeeds(12, async (seed) => {
        const path = `${dir}/${pourer}-${seed}.mcap`;
        await record(path, { seed, pourer });
        const recording = openRecording(path);
        const [tracks, { setup }] = [tracksOf(recording), recording.header];
        const before = tracks.weights.filter(({ weightG }) => weightG < tracks.weights[0].weightG + 120);
        const frozen = tracks.weights.map((weight, i) => ({
          ...weight,
          weightG: (before[i] ?? before.at(-1)).weightG,
        }));
        assert.match(doubtOf({ ...tracks, alarms: [], weights: before }, setup), /the scale fell silent/);
        return doubtOf({ ...tracks, weights: frozen }, setup);
      });
      const missed = doubts.filter((doubt) => !/the scale (froze|seems to have frozen)/.test(doubt));
      assertRare(missed, 12, missedRate, `a ${pourer}'s frozen scale went unnoticed`);
    }
  }));

Deno.test("a trial with no fault is seldom doubted, however loud the arm's return", () =>
  inScratch(async (dir) => {
    await onFreshSeeds(30, (seed) => record(dir, { seed, stop: "paper" }));
    assertRare(readPourFolder(dir).skipped, 30, 0.005, "a sound trial was skipped");
  }));
