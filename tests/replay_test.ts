import assert from "node:assert/strict";
import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { openRecording } from "../src/recording/reader.ts";
import { assertNear, assertRefused } from "./support/checks.ts";
import { inScratch, psnn, ROOT } from "./support/cli.ts";
import { FFMPEG, testWith } from "./support/peers.ts";

const REACHED = `${ROOT}/fixtures/reached.mcap`;
const entriesOf = (path) => [...openRecording(path).entries()];
const reportOf = (path) => entriesOf(path).at(-1).report;

Deno.test("the fixtures replay to the same decisions (after a deliberate change, run deno task fixtures)", async () => {
  const { code, lines } = await psnn(["replay", "--json", "fixtures"]);
  assert.deepEqual(lines().map(({ difference }) => difference), [null, null, null, null, null]);
  const endings = lines().map(({ file }) => reportOf(`${ROOT}/${file}`)).map(({ outcome, warnings }) =>
    `${outcome} ${warnings.length}`
  );
  assert.deepEqual(endings, ["overflow 0", "reached 0", "reached 1", "source-empty 0", "stopped 0"]);
  assert.equal(code, 0);
});

Deno.test("a changed threshold in the controller, or a changed feature, fails the fixtures at its first effect", () =>
  inScratch(async (root) => {
    for (const name of ["actors", "machines", "models", "src", "deno.json", "deno.lock", "package.json"]) {
      cpSync(`${ROOT}/${name}`, `${root}/${name}`, { recursive: true });
    }
    const replayWith = async (file, from, to) => {
      const source = readFileSync(`${ROOT}/${file}`, "utf8");
      assert.ok(source.includes(from));
      writeFileSync(`${root}/${file}`, source.replace(from, to));
      const { code, stdout } = await psnn(["replay", REACHED], { root });
      writeFileSync(`${root}/${file}`, source);
      assert.equal(code, 1);
      return stdout;
    };
    assert.match(
      await replayWith("src/control/flow.ts", "marginSigmas: 2.6", "marginSigmas: 2.7"),
      /differs at \d+\.\d\d s in request.tiltDeg\n +recorded: [\d.]+\n +replayed: [\d.]+/,
    );
    assert.match(
      await replayWith("src/signal/contrasts.ts", "(bands, 0.7)", "(bands, 0.5)"),
      /in reading\./,
    );
  }));

Deno.test("seeded trials with faults, and trials in real time, replay from a moved folder with the model gone", () =>
  inScratch(async (cwd) => {
    cpSync(`${ROOT}/models/psnn-r`, `${cwd}/mine`, { recursive: true });
    const pour = (...args) => psnn(["pour", "--json", "--model", "mine", "--record", "day", ...args], { cwd });
    const series = await Promise.all([
      pour("--trials", "24", "--fault", "random", "--container", "random", "--content", "random"),
      pour("--seed", "101", "--pace", "real"),
      pour("--seed", "102", "--pace", "real", "--pourer", "hand"),
    ]);
    for (const { stderr } of series) assert.doesNotMatch(stderr, /error/);
    rmSync(`${cwd}/mine`, { recursive: true });
    Deno.renameSync(`${cwd}/day`, `${cwd}/moved`);
    const { code, lines } = await psnn(["replay", "--json", "moved"], { cwd });
    assert.equal(lines().filter(({ bit_exact, readings_checked }) => bit_exact && readings_checked > 3).length, 26);
    assert.equal(code, 0);
  }));

Deno.test("what-ifs say when the pour would have stopped, and that the recording did not react", async () => {
  const whatIf = async (...args) => (await psnn(["replay", "--json", REACHED, ...args])).lines()[0];
  const same = await whatIf("--model", "psnn-r");
  assert.deepEqual(same.would_stop, same.did_stop);
  assert.match(same.note, /did not react/);
  const byEar = await whatIf("--use", "mic");
  assert.notDeepEqual(byEar.would_stop, byEar.did_stop);
  const byPaper = await whatIf("--stop", "paper", "--use", "scale");
  assert.ok((byPaper.would_stop?.time_s ?? Infinity) > byPaper.did_stop.time_s);
  assertRefused(await psnn(["replay", "fixtures/overflow.mcap", "--use", "mic"]), /has no mic/);
});

Deno.test("--explain splits the miss into parts that add up, and finds the arm's lag", async () => {
  const [{ explanation: why }] = (await psnn(["replay", "--json", "--explain", REACHED])).lines();
  const { poured_g, target_g } = reportOf(REACHED);
  assertNear(why.miss_g, poured_g - target_g, 0.01);
  assertNear(
    why.aim_g + why.actual_at_stop_g - why.estimate_at_stop_g + why.actual_to_land_g - why.predicted_to_land_g,
    why.miss_g,
    0.3,
  );
  assertNear(why.arm_lag_s, 0.28, 0.14);
  assert.deepEqual([why.late_windows, why.clipped_samples], [0, 0]);
  await inScratch(async (dir) => {
    for (const fault of ["inference-slow@1", "mic-clipping@1"]) {
      await psnn(["pour", "--json", "--fault", fault, "--record", `${dir}/${fault}.mcap`]);
    }
    const [slow, clipped] = (await psnn(["replay", "--json", "--explain", dir])).lines().map(({ explanation }) =>
      explanation
    );
    assert.ok(slow.late_windows > 0 && clipped.clipped_samples > 1000);
  });
});

testWith(
  FFMPEG,
  "export writes the windows, the very sound, and a video as long as the trial",
  () =>
    inScratch(async (dir) => {
      const { code, stderr } = await psnn(["export", REACHED, "--out", dir]);
      assert.equal(code, 0, stderr);
      const entries = entriesOf(REACHED);
      const [header, ...rows] = readFileSync(`${dir}/reached.csv`, "utf8").trim().split("\n").map((line) =>
        line.split(",")
      );
      assert.equal(rows.length, entries.filter(({ output }) => output?.type === "level").length);
      assertNear(Number(rows.at(-1)[header.indexOf("estimated_g")]), reportOf(REACHED).estimated_g, 0.5);
      const decode = async (file, ...options) =>
        (await new Deno.Command("ffmpeg", { args: ["-i", `${dir}/${file}`, ...options, "-"] }).output()).stdout;
      const heard = entries.flatMap(({ envelope }) => [...envelope?.input.samples ?? []]);
      assert.deepEqual(
        new Float32Array((await decode("reached.wav", "-f", "f32le")).slice().buffer),
        Float32Array.from(heard),
      );
      assertNear(
        (await decode("reached.mp4", "-s", "4x4", "-pix_fmt", "gray", "-f", "rawvideo")).length / 16,
        rows.length,
        1,
      );
      assertRefused(await psnn(["export", REACHED, "--out", dir]), /exists.*--replace/);
    }),
);
