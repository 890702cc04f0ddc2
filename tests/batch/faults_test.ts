import assert from "node:assert/strict";
import { filter, map } from "rxjs";
import { Kalman } from "../../src/estimation/kalman.ts";
import { FAULT_KINDS } from "../../src/simulator/faults.ts";
import { campaignTrial } from "../support/campaign.ts";
import { assertNear } from "../support/checks.ts";
import { psnn, ROOT } from "../support/cli.ts";
import { assertRare, FIRST_SEED, onFreshSeeds, SEEDS_NOTE } from "../support/rates.ts";
import { meanError, measured, optionsOf } from "../support/rows.ts";
import { run, trial, UPRIGHT_DEG } from "../support/trials.ts";

const campaign = (count, fault) => onFreshSeeds(count, (seed) => campaignTrial(seed, fault));
const failures = (trials) =>
  trials.filter(({ wrongs }) => wrongs.length).map(({ wrongs, command }) => `${wrongs}: ${command}`);

Deno.test("trials with a fault end upright, in time, and with no grave spill that could have been foreseen", async () => {
  assertRare(failures(await campaign(150, "random")), 150, 0.005, "something went wrong");
});

Deno.test("without faults, trials seldom end in an alarm, and those that are reached with a scale truly are", async () => {
  const trials = await campaign(100, "none");
  const commandsOf = (test) => trials.filter(({ report }) => test(report)).map(({ command }) => command);
  assertRare(failures(trials), 100, 0.005, "something went wrong");
  assertRare(commandsOf(({ outcome }) => ["fault", "source-empty"].includes(outcome)), 100, 0.02, "a false alarm");
  const isUntrue = ({ outcome, sensors, poured_g, target_g, tolerance_g }) =>
    outcome === "reached" && sensors.includes("scale") && Math.abs(poured_g - target_g) > tolerance_g;
  assertRare(commandsOf(isUntrue), 100, 0.03, "`reached` was untrue");
});

// Each strikes in mid-flow, with all sensors steering.
const REACTIONS = {
  "mic-gone": ["reached", /microphone sends no sound/],
  "mic-silent": ["reached", /pure silence/],
  "mic-clipping": ["reached", /clipping/],
  "loud-noise": ["reached", /^$/],
  "camera-gone": ["reached", /picture has stopped/],
  "camera-frozen": ["reached", /picture has stopped/],
  "scale-gone": ["reached", /scale sends no weight/],
  "scale-frozen": ["fault", /poured is not weighed/],
  "scale-bump": ["reached", /^$/],
  "cup-missing": ["fault", /shows no container/],
  "cup-removed": ["fault", /weight jumped/],
  "cup-prefilled": ["overflow", /full before the target/],
  "source-empty": ["source-empty", /nothing more arrives/],
  "arm-stall": ["fault", /does not follow.*did not come back upright/],
  "arm-collision": ["fault", /hit something/],
  "link-lost": ["fault", /stopped reporting.*did not come back upright/],
  "estop": ["fault", /e-stop.*did not come back upright/],
  "inference-slow": ["fault", /cannot keep up/],
  "inference-nan": ["reached", /not a number/],
  "clock-jump": ["fault", /clock jumped/],
  "disk-full": ["fault", /cannot be written/],
};

Deno.test("each fault gets its own reaction and message", async () => {
  const { messages } = await run(trial({ to: "200g" }));
  const startS = messages.find(({ state }) => state === "pouring").atS;
  const atS = (messages.find(({ pouredG }) => pouredG > 50).atS - startS).toFixed(2);
  for (const kind of FAULT_KINDS) {
    const { lines } = await psnn([
      "pour",
      "--json",
      "--to",
      "200g",
      "--fault",
      `${kind}@${atS}`,
    ]);
    const [{ outcome, reason, warnings, poured_g, target_g, spilled_g }] = lines();
    assert.equal(outcome, REACTIONS[kind][0], `${kind}: ${reason}`);
    assert.match([...warnings, reason ?? ""].join(""), REACTIONS[kind][1], kind);
    if (outcome === "reached") assertNear(poured_g, target_g, kind === "scale-gone" ? 40 : 5, kind);
    // Until a frozen scale is found out the flow is unchecked, and may splash.
    assert.ok(
      spilled_g <= (kind.startsWith("cup-") ? 150 : kind === "scale-frozen" ? 5 : 0),
      `${kind} spilled ${spilled_g} g`,
    );
  }
});

Deno.test("by ear alone, noise that could hide the first flow ends the pour before it", async () => {
  const { ending, truth } = await run(trial({ sensors: ["mic"], fault: { kind: "loud-noise", atS: 0 } }));
  assert.match(ending.reason, /would drown a pour/);
  assert.equal(truth.pouredG, 0);
});

Deno.test("by ear alone, noise that passes for the first flow is found out when it outlasts the pour", async () => {
  const pouring = trial({ sensors: ["mic"], to: "60%", fault: { kind: "loud-noise", atS: 0.5 } });
  const { inference } = pouring.devices;
  const fooled = (result) => ({ ...result, reading: { ...result.reading, pouring: 1, fillLow: 0, fillHigh: 1 } });
  pouring.devices.inference = (work$) =>
    inference(work$).pipe(map((result) => pouring.world.has("loud-noise") ? fooled(result) : result));
  const { ending } = await run(pouring);
  assert.match(ending.reason, /pass for one/);
});

Deno.test("a person who pours by ear is told to stop when a noise drowns the pour", async () => {
  const reports = await onFreshSeeds(
    20,
    (seed) => measured({ seed, to: "70%", pourer: "hand", sensors: ["mic"], fault: { kind: "loud-noise", atS: 1 } }),
  );
  assertRare(reports.filter(({ spilled_g }) => spilled_g), 20, 0.02, "it ran over");
  assert.ok(reports.some(({ reason }) => /would drown a pour/.test(reason)));
});

Deno.test("a container that is lifted off the scale before the flow is never poured at", async () => {
  const reports = await onFreshSeeds(
    30,
    (seed) =>
      measured({ seed, to: "60%", scale: "kitchen", hideWeight: true, fault: { kind: "cup-removed", atS: 0.2 } }),
  );
  assertRare(
    reports.filter(({ poured_g, reason }) => poured_g || !/weight jumped/.test(reason)),
    30,
    0.01,
    "it poured",
  );
});

Deno.test("a person whose container is lifted off the scale is told to stop within a second", async () => {
  const delaysS = await onFreshSeeds(20, async (seed) => {
    const lifted = trial({
      seed,
      to: "300g",
      pourer: "hand",
      sensors: ["scale"],
      fault: { kind: "cup-removed", atS: 2 },
    });
    const { messages } = await run(lifted);
    const [startS, stopS] = ["pour", "return"].map((mode) => messages.find((each) => each.mode === mode).atS);
    return stopS - startS - 2;
  });
  assertRare(delaysS.filter((delayS) => delayS > 1), 20, 0.02, "the word came late");
});

Deno.test("a large bottle, which floods and hides its size, is still slowed in time", async () => {
  const options = { to: "600g", container: "any", source: "bottle", hideSource: true, sensors: ["scale"] };
  const reports = await onFreshSeeds(20, (seed) => measured({ seed, ...options }));
  assertRare(reports.filter(({ errorG }) => errorG > 15), 20, 0.05, "it ran past the target");
});

Deno.test("syrup is poured gently into a large container that may be part full, as nothing can tell", async () => {
  const options = { to: "1200g", container: "any", content: "syrup", source: "jug", startFill: 0.6, hideWeight: true };
  const reports = await onFreshSeeds(10, (seed) => measured({ seed, ...options, sensors: ["scale"] }));
  assertRare(reports.filter(({ spilled_g }) => spilled_g > 300), 10, 0.03, "it poured on");
});

Deno.test("a knock on the scale, at any time, is ridden out or named, and never counted as poured", async () => {
  const wrong = (await campaign(40, "scale-bump")).filter(({ report: { outcome, poured_g, target_g, tolerance_g } }) =>
    outcome === "reached" && Math.abs(poured_g - target_g) > 2 * tolerance_g
  );
  assertRare(wrong.map(({ command }) => command), 40, 0.01, "a pour far off was reached");
});

Deno.test("a knock before the first flow does not pass for a source that then runs dry", async () => {
  const outcomes = await onFreshSeeds(30, async (seed) => {
    const fault = { kind: "scale-bump", atS: 2 };
    return (await run(trial({ seed, sensors: ["scale"], scale: "kitchen", fault }))).ending.outcome;
  });
  assertRare(outcomes.filter((outcome) => outcome === "source-empty"), 30, 0.01, "it gave up");
});

Deno.test("a pour that is heard but never weighed ends within 3 s of its first drop", async () => {
  const flowsS = await onFreshSeeds(20, async (seed) => {
    const pouring = trial({ seed, fault: { kind: "scale-frozen", atS: 0 } });
    let flowedAtS = null;
    const { messages } = await run(pouring, ({ type, atS }) => {
      if (type === "estimate" && pouring.world.truth.pouredG > 3) flowedAtS ??= atS;
    });
    const { atS, why } = messages.find(({ state }) => state === "returning");
    return /heard but not weighed/.test(why) ? atS - flowedAtS : Infinity;
  });
  assertRare(flowsS.filter((flowS) => flowS > 3), 20, 0.15, "it went on");
});

Deno.test("a person whose scale freezes, or whose source runs dry, is told to stop within seconds", async () => {
  for (
    const [kind, pattern] of [
      ["scale-frozen", /not weighed|nothing more arrives|no sensor confirms/],
      ["source-empty", /nothing more/],
    ]
  ) {
    const { ending, truth } = await run(trial({ pourer: "hand", to: "200g", fault: { kind, atS: 2 } }));
    assert.match(ending.reason, pattern);
    assert.ok(ending.atS < 12 && ending.upright && !truth.spilledG, JSON.stringify([ending, truth]));
  }
});

Deno.test("an estimate that is not a number ends the pour as a fault", async () => {
  const pouring = trial();
  const { predict } = Kalman.prototype;
  Kalman.prototype.predict = function (...args) {
    predict.apply(this, args);
    if (pouring.world.truth.pouredG > 50) this.state.fill(NaN);
  };
  const { ending, truth } = await run(pouring).finally(() => Kalman.prototype.predict = predict);
  assert.deepEqual([ending.outcome, ending.upright], ["fault", true]);
  assert.match(ending.reason, /amount poured is not a number/);
  assert.ok(truth.pouredG < 130);
});

Deno.test("a container that starts part full is filled to the level, not by it", async () => {
  const reports = await onFreshSeeds(40, (seed) => measured(optionsOf("part full, weighed empty", seed)));
  assert.ok(meanError(reports) < 7, `${meanError(reports)} % with ${SEEDS_NOTE}`);
  assertRare(reports.filter(({ spilled_g }) => spilled_g > 30), 40, 0.001, "a grave spill");
  assert.ok(reports.some(({ warnings }) => /not to have been empty/.test(warnings)));
});

Deno.test("what the ear makes of a thick liquid's level does not stop its pour short", async () => {
  const reports = await onFreshSeeds(
    20,
    (seed) =>
      measured({ seed, container: "random", to: "80%", content: "syrup", sensors: ["mic", "scale"], hideWeight: true }),
  );
  assertRare(reports.filter(({ error }) => Math.abs(error) > 5), 20, 0.02, "it was far off");
});

Deno.test("by ear, a pour that stopped on a false first impression of a part-full container is topped up", async () => {
  const pouring = trial({ sensors: ["mic"], to: "60%" });
  const { inference } = pouring.devices;
  let isFooled = true;
  const fooled = ({ reading, ...result }) => (
    { ...result, reading: { ...reading, details: { ...reading.details, prefilled: 0.99, fillIfPrefilled: 0.65 } } }
  );
  pouring.devices.inference = (work$) =>
    inference(work$).pipe(map((result) => isFooled && result.reading ? fooled(result) : result));
  const { path, truth } = await run(pouring, ({ step }) => isFooled &&= step !== "settling");
  assert.ok(path.includes("topping-up"), `${path}`);
  assertNear(truth.pouredG / truth.capacityG, 0.6, 0.15);
});

Deno.test("a scale too slow to speak before Start still tells how full the container began", async () => {
  const pouring = trial({ to: "80%", startFill: 0.6, sensors: ["scale"] });
  pouring.devices.scale = pouring.devices.scale.pipe(filter(({ atS }) => atS > 1.05));
  const { truth } = await run(pouring);
  assertNear((truth.startG + truth.pouredG) / truth.capacityG, 0.8, 0.05);
});

Deno.test("a container that runs over unheard ends the pour, although the jet adds to its weight", async () => {
  const reports = await onFreshSeeds(
    20,
    (seed) => measured({ seed, to: "80%", startFill: 0.7, sensors: ["scale"], hideWeight: true, container: "random" }),
  );
  assertRare(reports.filter(({ spilled_g }) => spilled_g > 300), 20, 0.05, "it poured on");
});

Deno.test("with a model that tells only Full, the tilt carries a pour most of the way to the rim", async () => {
  const fills = await onFreshSeeds(10, async (seed) => {
    const pouring = trial({ seed, sensors: ["mic"], to: "full" });
    pouring.setup.model.tellsOnlyFull = true;
    const { inference } = pouring.devices;
    const neverFull = ({ pouring }) => ({ pouring, fill: 0, fillLow: 0, fillHigh: 1, headspaceMm: 0, isFull: false });
    pouring.devices.inference = (work$) =>
      inference(work$).pipe(map((result) => ({ ...result, reading: neverFull(result.reading) })));
    const { truth } = await run(pouring);
    return truth.pouredG / truth.capacityG;
  });
  assertRare(fills.filter((fill) => fill < 0.6 || fill > 1), 10, 0.05, "it ended far from the rim");
});

Deno.test("regression: what a microphone heard before it failed does not keep the arm waiting", async () => {
  assert.deepEqual((await campaignTrial(307701, "random")).wrongs, []);
});

Deno.test("regression: a scale that flickers between two steps is no first flow", async () => {
  assert.equal((await measured(optionsOf("oil", 3043))).outcome, "reached");
});

Deno.test("regression: the ear cannot make a container emptier than it weighs", async () => {
  assert.equal((await measured(optionsOf("part full, weighed empty", 3072))).spilled_g, 0);
});

Deno.test("a level in a container of unknown size is of that container, be it a cup or a jug", async () => {
  for (const container of ["top=70,bottom=50,height=65", "top=110,bottom=100,height=130"]) {
    const options = { to: "60%", sensors: ["mic", "scale"], hideContainer: true, container };
    const reports = await onFreshSeeds(15, (seed) => measured({ ...options, seed }));
    assert.ok(meanError(reports) < 20, `${container}: ${meanError(reports)} % with ${SEEDS_NOTE}`);
  }
});

Deno.test("the eye counts in a pour into a clear cup, and changes nothing in an opaque one", async () => {
  const pouredG = async (container, sensors) => (await run(trial({ container, sensors }))).truth.pouredG;
  assert.notEqual(await pouredG("plastic-cup", ["mic", "camera"]), await pouredG("plastic-cup", ["mic"]));
  assert.equal(await pouredG("metal-cup", ["mic", "camera"]), await pouredG("metal-cup", ["mic"]));
});

Deno.test("an uncaught error in mid-pour tilts back before it is thrown", async () => {
  // In a process of its own, as the test runner would catch the error first.
  const script = `
    import { interruptibly } from "./src/trial/signals.ts";
    import { run, trial } from "./tests/support/trials.ts";
    const pouring = trial();
    let isPlanted = false;
    const plant = () => {
      if (isPlanted || pouring.world.truth.pouredG < 10) return;
      isPlanted = true;
      pouring.devices.clock.setTimeout(() => { throw new Error("planted"); }, 0);
    };
    await interruptibly((interrupted) => run(pouring, plant, { interrupted }))
      .finally(() => console.log(JSON.stringify(pouring.world.truth)));`;
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args: ["eval", script], cwd: ROOT })
    .output();
  const { pouredG, tiltDeg } = JSON.parse(new TextDecoder().decode(stdout));
  assert.ok(pouredG > 0 && pouredG < 130 && tiltDeg < UPRIGHT_DEG);
  assert.match(new TextDecoder().decode(stderr), /planted/);
  assert.equal(code, 1);
});

Deno.test("of people told to pour to 75 %, by ear alone and with no sizes, at most 1 % spill", async () => {
  const { lines } = await psnn(
    `pour --json --pourer hand --use mic --hide-container --container random --to 75% --trials 200 --seed ${FIRST_SEED}`
      .split(" "),
  );
  assert.equal(lines().length, 200);
  assertRare(lines().filter(({ spilled_g }) => spilled_g), 200, 0.01, "a spill");
  assert.ok(
    lines().reduce((sum, { poured_g, capacity_g }) => sum + Math.abs(poured_g / capacity_g - 0.75), 0) / 200 < 0.1,
  );
});

Deno.test("a person's pour to full ends near the rim, and reads as a success", async () => {
  for (const sensors of [["mic"], ["mic", "scale"]]) {
    const reports = await onFreshSeeds(
      20,
      (seed) => measured({ seed, to: "full", sensors, pourer: "hand", container: "random" }),
    );
    assert.ok(meanError(reports) < 12, `${meanError(reports)} % with ${SEEDS_NOTE}`);
    assertRare(reports.filter(({ outcome }) => outcome !== "reached"), 20, 0.15, "it was not reached");
  }
});

Deno.test("a person is not told to slow before they have begun, however small the target", async () => {
  const pouring = trial({ to: "15%", pourer: "hand" });
  const pouredAtG = {};
  await run(pouring, ({ type, cue }) => type === "cue" && (pouredAtG[cue] = pouring.world.truth.pouredG));
  assert.ok(pouredAtG.slow > 0);
});
