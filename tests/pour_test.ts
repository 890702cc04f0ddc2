import assert from "node:assert/strict";
import { mean } from "../src/numbers.ts";
import { atKeyboard } from "./peers/user.ts";
import { assertNear, assertRefused } from "./support/checks.ts";
import { inScratch, psnn } from "./support/cli.ts";
import { FFMPEG, testWith } from "./support/peers.ts";
import { pourSound, writeSound } from "./support/sounds.ts";

async function pours(...args) {
  const { code, lines, stderr } = await psnn(["pour", "--json", ...args]);
  assert.match(stderr, /Simulated rig/);
  return Object.assign(lines(), { code });
}

function assertAllReached(trials, count) {
  assert.equal(trials.length, count);
  assert.deepEqual(
    trials.filter(({ outcome, spilled_g, upright }) => outcome !== "reached" || spilled_g || !upright),
    [],
  );
  assert.equal(trials.code, 0);
}

Deno.test("pour fills a simulated cup to 150 g without ffmpeg, showing its states and its result", async () => {
  const { code, stdout } = await psnn(["pour", "--pace", "fast"], { env: { PATH: "" } });
  assert.match(stdout, /Simulated rig.*idle.*pouring.*near-target.*returning.*idle/s);
  const [, estimateG, truthG] = /reached: target 150.0 g, estimate (\S+) g, truth (\S+) g, time \S+ s\n$/.exec(stdout);
  for (const weightG of [estimateG, truthG]) assertNear(Number(weightG), 150, 5);
  assert.equal(code, 0);
});

Deno.test("50 pours into random containers are within 5 g on average, and each equals its seed alone", async () => {
  const trials = await pours("--trials", "50", "--container", "random");
  assertAllReached(trials, 50);
  assert.ok(mean(trials.map(({ poured_g }) => Math.abs(poured_g - 150))) <= 5);
  assert.equal(new Set(trials.map(({ container }) => container)).size, 6);
  assert.deepEqual(trials[0].states, ["idle", "pouring", "near-target", "returning", "idle"]);
  assert.deepEqual((await pours("--seed", "37", "--container", "random"))[0], trials[36]);
});

Deno.test("by ear alone, 50 pours to 60 % are within 8 % of capacity on average", async () => {
  const trials = await pours("--trials", "50", "--container", "random", "--use", "mic", "--to", "60%");
  assertAllReached(trials, 50);
  assert.ok(mean(trials.map(({ poured_g, capacity_g }) => Math.abs(poured_g / capacity_g - 0.6))) <= 0.08);
});

Deno.test("by ear alone, full goes through overflow and back upright", async () => {
  const trials = await pours("--trials", "50", "--container", "random", "--use", "mic", "--to", "full");
  assertAllReached(trials, 50);
  for (const { states } of trials) assert.deepEqual(states.slice(-3), ["overflow", "returning", "idle"]);
  assert.ok(mean(trials.map(({ poured_g, capacity_g }) => poured_g / capacity_g)) > 0.8);
});

Deno.test("every content pours to its target, by weight and by volume", async () => {
  const trials = await pours(
    "--trials",
    "16",
    "--content",
    "random",
    "--to",
    "200 ML",
    "--container",
    "top=90,bottom=60,height=110",
  );
  assertAllReached(trials, 16);
  const targets = Object.fromEntries(trials.map(({ content, target_g }) => [content, target_g]));
  assert.deepEqual(targets, { water: 199.6, milk: 206, soda: 208, rice: 165 });
  assert.ok(mean(trials.map(({ poured_g, target_g }) => Math.abs(poured_g - target_g))) <= 5);
});

Deno.test("a target too near the rim stops short as overflow, with exit status 1", async () => {
  const trials = await pours("--to", "99%");
  assert.deepEqual([trials[0].outcome, trials[0].spilled_g, trials.code], ["overflow", 0, 1]);
  assert.equal(trials[0].reason, "the container was full before the target");
});

Deno.test("by ear, a pour that stops short of a high target because it is unsure says so", async () => {
  const { stdout } = await psnn("pour --use mic --to 89% --container square-bowl --trials 10".split(" "));
  assert.match(stdout, /overflow \(stopped short, as the level is too unsure to keep below the rim/);
});

Deno.test("the paper's rule overshoots, as it stops only on reading the target", async () => {
  const [{ poured_g, states }] = await pours("--stop", "paper", "--to", "5oz");
  assert.ok(poured_g > 141.7 + 10);
  assert.deepEqual(states, ["idle", "pouring", "returning", "idle"]);
});

Deno.test("tilt alone pours what its guess of the source lets it, and so misses by far more than the sensors", async () => {
  const trials = await pours("--stop", "tilt", "--trials", "20");
  assertAllReached(trials, 20);
  for (const { sensors, model, estimated_g } of trials) {
    assert.deepEqual([sensors, model], [[], null]);
    assertNear(estimated_g, 150, 2);
  }
  const missesG = trials.map(({ poured_g }) => poured_g - 150);
  assertNear(mean(missesG), 0, 20, "the guess's bias");
  assert.ok(mean(missesG.map(Math.abs)) > 20);
});

Deno.test("with a Dymo, 30 pours are within 4 g on average", async () => {
  const trials = await pours("--scale", "dymo", "--trials", "30", "--container", "random");
  assertAllReached(trials, 30);
  assert.ok(mean(trials.map(({ poured_g }) => Math.abs(poured_g - 150))) <= 4);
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
  [["--trials", "0"], /whole number/],
  [["--trails", "3"], /Did you mean --trials/],
];
Deno.test("bad input to pour gets one line with cause and cure, and nothing moves", async () => {
  for (const [args, pattern] of BAD) assertRefused(await psnn(["pour", ...args]), pattern);
});
