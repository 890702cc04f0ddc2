import assert from "node:assert/strict";
import { mean } from "../../src/numbers.ts";
import { atKeyboard } from "../peers/user.ts";
import { assertNear, assertRefused } from "../support/checks.ts";
import { inScratch, psnn } from "../support/cli.ts";
import { FFMPEG, testWith } from "../support/peers.ts";
import { assertRare, FIRST_SEED, SEEDS_NOTE } from "../support/rates.ts";
import { pourSound, writeSound } from "../support/sounds.ts";

async function pours(...args) {
  const { code, lines, stderr } = await psnn(["pour", "--json", ...args]);
  assert.match(stderr, /Simulated rig/);
  return Object.assign(lines(), { code });
}

/** A series on fresh seeds, of which no more than these shares are not reached, and spill. */
async function series(count, flags, { missRate = 0.05, spillRate = 0.01 } = {}) {
  const trials = await pours("--trials", String(count), "--seed", String(FIRST_SEED), ...flags.split(" "));
  assert.equal(trials.length, count);
  const unreached = trials.filter(({ outcome }) => outcome !== "reached");
  assertRare(unreached, count, missRate, "the target was not reached");
  const spills = trials.filter(({ spilled_g, upright }) => spilled_g || !upright);
  assertRare(spills, count, spillRate, "a spill");
  assert.equal(trials.code, unreached.length || spills.length ? 1 : 0);
  return trials;
}

/** Over the pours that ran their course. One false alarm would swamp the mean, and `series` has counted those. */
function assertMeanError(trials, errorOf, most) {
  const finished = trials.filter(({ outcome }) => ["reached", "missed"].includes(outcome));
  const error = mean(finished.map((trial) => Math.abs(errorOf(trial))));
  assert.ok(error <= most, `${error} on average, with ${SEEDS_NOTE}`);
}
const errorG = ({ poured_g, target_g }) => poured_g - target_g;

Deno.test("pour fills a simulated cup to 150 g without ffmpeg, showing its states and its result", async () => {
  const { code, stdout } = await psnn(["pour", "--pace", "fast"], { env: { PATH: "" } });
  assert.match(stdout, /Simulated rig.*idle.*pouring.*near-target.*returning.*idle/s);
  const [, estimateG, truthG] = /reached: target 150.0 g, estimate (\S+) g, truth (\S+) g, time \S+ s\n$/.exec(stdout);
  for (const weightG of [estimateG, truthG]) assertNear(Number(weightG), 150, 5);
  assert.equal(code, 0);
});

Deno.test("50 pours into random containers are within 2 g on average, and each equals its seed alone", async () => {
  const trials = await series(50, "--container random");
  assertMeanError(trials, errorG, 2);
  assert.ok(new Set(trials.map(({ container }) => container)).size > 3);
  assert.ok(trials.some(({ states }) => `${states}` === "idle,pouring,near-target,returning,idle"));
  assert.deepEqual((await pours("--seed", String(FIRST_SEED + 36), "--container", "random"))[0], trials[36]);
});

Deno.test("a source that nothing is told of, or that is told wrongly, pours within a few grams", async () => {
  for (const flags of ["--hide-source", "--misdescribe source,lags"]) {
    const trials = await series(40, `--source random ${flags}`, { missRate: 0.12, spillRate: 0.08 });
    assertRare(trials.filter((trial) => Math.abs(errorG(trial)) > 3), 40, 0.2, "it was over 3 g off");
    assertRare(trials.filter((trial) => Math.abs(errorG(trial)) > 30), 40, 0.02, "it was over 30 g off");
  }
});

Deno.test("by ear alone, 50 pours to 60 % are within 8 % of capacity on average", async () => {
  const trials = await series(50, "--container random --use mic --to 60%");
  assertMeanError(trials, ({ poured_g, capacity_g }) => poured_g / capacity_g - 0.6, 0.08);
});

Deno.test("by ear alone, full goes through overflow and back upright", async () => {
  const trials = await series(50, "--container random --use mic --to full");
  for (const { states, outcome } of trials) if (outcome === "reached") assert.equal(states.at(-3), "overflow");
  assertMeanError(trials, ({ poured_g, capacity_g }) => poured_g / capacity_g - 0.9, 0.12);
});

Deno.test("every content pours to its target, by weight and by volume", async () => {
  const TARGETS_G = { water: 199.6, milk: 206, soda: 208, rice: 165, oil: 184, syrup: 266 };
  const trials = await series(40, "--content random --to 200ML --container top=90,bottom=60,height=110");
  for (const { content, target_g } of trials) assert.equal(target_g, TARGETS_G[content], content);
  assert.ok(new Set(trials.map(({ content }) => content)).size > 2);
  assertMeanError(trials, errorG, 5);
});

Deno.test("a target too near the rim stops short as overflow, with exit status 1", async () => {
  const trials = await pours("--to", "99%");
  assert.deepEqual([trials[0].outcome, trials[0].spilled_g, trials.code], ["overflow", 0, 1]);
  assert.equal(trials[0].reason, "the container was full before the target");
});

Deno.test("by ear, a pour that stops short of a high target because it is unsure says so", async () => {
  const flags = `--use mic --to 89% --container square-bowl --tolerance 1% --trials 10 --seed ${FIRST_SEED}`;
  const { stdout } = await psnn(["pour", ...flags.split(" ")]);
  assert.match(stdout, /overflow \(stopped short, as the level is too unsure to keep below the rim/);
});

Deno.test("tilt alone pours to its end with no sensor, and errs by tens of grams", async () => {
  const trials = await pours("--stop", "tilt", "--trials", "20", "--seed", String(FIRST_SEED));
  assert.ok(trials.every(({ outcome, sensors }) => outcome === "reached" && !sensors.length), SEEDS_NOTE);
  assertNear(mean(trials.map((trial) => Math.abs(errorG(trial)))), 80, 65, SEEDS_NOTE);
});

Deno.test("the paper's rule overshoots, as it stops only on reading the target", async () => {
  const [{ poured_g, states }] = await pours("--stop", "paper", "--to", "5oz");
  assert.ok(poured_g > 141.7 + 10);
  assert.deepEqual(states, ["idle", "pouring", "returning", "idle"]);
});

Deno.test("tilt alone pours what its guess of the source lets it, and so misses by far more than the sensors", async () => {
  const trials = await pours("--stop", "tilt", "--trials", "20", "--seed", String(FIRST_SEED));
  for (const { sensors, model, estimated_g } of trials) {
    assert.deepEqual([sensors, model], [[], null]);
    assertNear(estimated_g, 150, 2);
  }
  const missesG = trials.map(({ poured_g }) => poured_g - 150);
  assert.ok(mean(missesG.map(Math.abs)) > 20);
});

Deno.test("with a Dymo, 30 pours are within 4 g on average", async () => {
  const trials = await series(30, "--scale dymo --container random");
  assertMeanError(trials, errorG, 4);
});

testWith(FFMPEG, "--sounds takes the cup from pours.csv, and steers by its recording", () =>
  inScratch(async (dir) => {
    const { samples, startS, endS } = pourSound(1);
    await writeSound(`${dir}/a.wav`, samples);
    await writeSound(`${dir}/hush.wav`, samples.map(() => 0));
    const rows = [["a.wav", "loud"], ["hush.wav", "silent"]].map((row) => `${row},mug,${startS},${endS},80,60,110`);
    await Deno.writeTextFile(
      `${dir}/pours.csv`,
      ["file,split,container,start_s,end_s,top_mm,bottom_mm,height_mm", ...rows].join("\n"),
    );
    const pour = (split) => pours("--use", "mic", "--to", "50%", "--sounds", dir, "--split", split);
    const [heard] = await pour("loud");
    assert.deepEqual([heard.outcome, heard.container], ["reached", "mug"]);
    assertNear(heard.poured_g / heard.capacity_g, 0.5, 0.1);
    assert.notEqual((await pour("silent"))[0].outcome, "reached");
  }));

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
  Deno.test(`${signal} in mid-pour tilts back before the program ends, even if sent twice`, async () => {
    // The warning marks a moment on the pour's own clock at which the source is well tilted.
    await using user = atKeyboard(["pour", "--fault", "camera-gone@0.2"]);
    await user.sees(/warning: the camera/);
    user.signal(signal);
    await user.sees(/returning/);
    user.signal(signal);
    // A second signal that is a second late finds the pour over, and may end the program itself.
    assert.notEqual(await user.ended, 0);
    assert.match(user.stdout, /returning .* tilt +\d\d°.*\n.* idle .* tilt +[012]° +upright\n\nstopped \(stopped by /);
  });
}

const BAD = [
  [["--to", "600g"], /above the capacity of plastic-cup, which holds 470 g.*Lower the target/],
  [["--to", "101%"], /above the container's capacity/],
  [["--to", "5kg", "--container", "random"], /too much for any container/],
  [["--to", "2cups"], /Unknown unit "cups".*Use g, kg, oz/],
  [["--to", "150"], /needs a unit/],
  [["--to", "1,5kg"], /Cannot read the target/],
  [["--container", "mug"], /Unknown container "mug".*plastic-bottle/],
  [["--container", "top=7,bottom=5,height=10"], /out of range.*in mm/],
  [["--container", "top=75,height=100"], /lacks its bottom/],
  [["--content", "tea"], /Unknown content "tea"/],
  [["--model", "psnn-z"], /Unknown model "psnn-z".*psnn-r/],
  [["--use", "lidar"], /Unknown sensor/],
  [["--use", "camera"], /nothing would steer/],
  [["--model", "psnn-v", "--container", "metal-cup"], /camera may not see this pour.*metal-cup.*Add scale/],
  [["--model", "psnn-v", "--hide-container", "--to", "50%"], /camera may not see this pour.*no container is named/],
  [["--stop", "tilt", "--use", "mic"], /steers by no sensor/],
  [["--stop", "tilt", "--pourer", "hand"], /tilt is not measured/],
  [["--stop", "tilt", "--rig", "hand", "--to", "50%"], /only in the simulator/],
  [["--to", "1g"], /robot cannot stop at less than 5 g.*Raise the target/],
  [["--to", "10g", "--content", "syrup"], /robot cannot stop at less than 17 g of syrup/],
  [["--to", "20g", "--pourer", "hand"], /person cannot stop at less than 30 g/],
  [["--use", "mic", "--content", "oil"], /cannot hear the level of oil.*Use a scale/],
  [["--source", "teapot"], /Unknown source "teapot".*kettle/],
  [["--trials", "0"], /whole number/],
  [["--trails", "3"], /Did you mean --trials/],
];
Deno.test("bad input to pour gets one line with cause and cure, and nothing moves", async () => {
  for (const [args, pattern] of BAD) assertRefused(await psnn(["pour", ...args]), pattern);
});
