import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import * as fc from "fast-check";
import { map } from "rxjs";
import { describeSetup, describeTrial } from "../../src/cli/operators/terminal.ts";
import { biasFromG } from "../../src/control/bias.ts";
import { InputError } from "../../src/errors.ts";
import { mean, median } from "../../src/numbers.ts";
import { capacityG, targetG } from "../../src/physics/target.ts";
import { addCarried, readCarried } from "../../src/rig/bias_file.ts";
import { assertNear, assertRefused } from "../support/checks.ts";
import { inScratch, psnn } from "../support/cli.ts";
import { lastingPour } from "../support/lasting_rig.ts";
import { onFreshSeeds, SEEDS_NOTE } from "../support/rates.ts";
import { run, trial } from "../support/trials.ts";

const withFile = (use) => () => inScratch((dir) => use(`${dir}/rig.bias.json`, dir));
const addOvershoot = (path, setup, overG) => addCarried(path, setup, { overshootsG: [overG] });
const readOvershootsG = (path, setup) => readCarried(path, setup).overshootsG;
const { setup: SETUP } = trial();

Deno.test(
  "by ear, the carried bias takes out much of the error of a cup that was measured wrongly, and replays",
  withFile(async (path, dir) => {
    const rig = { sensors: ["mic"], widthRatio: 0.88, to: "200g" };
    const [plain, carried] = [[], []];
    for (let seed = 1; seed <= 8; seed++) {
      plain.push(await lastingPour(null, { ...rig, seed }));
      carried.push(await lastingPour(path, { ...rig, seed, record: seed === 8 ? dir : undefined }));
    }
    const errorG = (reports) => mean(reports.slice(2).map(({ truth }) => Math.abs(truth.pouredG - 200)));
    assert.ok(errorG(carried) < 0.7 * errorG(plain), `${errorG(carried)} g against ${errorG(plain)} g`);
    assert.deepEqual(carried.map(({ bias_g }) => bias_g), [
      0,
      ...carried.slice(0, -1).map((report) => report.next_bias_g),
    ]);
    const last = carried.at(-1);
    assert.equal(last.target_g, 200);
    assert.match(describeTrial(last), /the next will aim [\d.]+ g lower/);
    const [{ identical, explanation }] = (await psnn(["replay", last.recording, "--explain", "--json"])).lines();
    assert.deepEqual([identical, explanation.bias_g], [true, last.bias_g]);
  }),
);

Deno.test("a bias pours as a target moved by as much would, and is announced", async () => {
  for (const [biasG, words] of [[12, /aims 12.0 g lower/], [-12, /aims 12.0 g higher/]]) {
    const biased = trial();
    biased.setup.biasG = biasG;
    assert.match(describeSetup(biased.setup), words);
    assertNear((await run(biased)).truth.pouredG, (await run(trial({ to: `${150 - biasG}g` }))).truth.pouredG, 2);
  }
});

Deno.test("a thick liquid's tail and the source's law are carried to the next pours, whatever the container", async () => {
  const series = await onFreshSeeds(8, (rigSeed) =>
    inScratch(async (dir) => {
      const path = `${dir}/rig.bias.json`;
      // The core is told of a thin syrup, whose tail would be half as long.
      const alter = ({ setup }) => setup.content = { ...setup.content, viscosityMm2PerS: 100 };
      const options = { rigSeed, content: "syrup", sensors: ["scale"], hideSource: true, alter };
      const errorsG = await Array.fromAsync(
        ["metal-cup", "plastic-cup", "measuring-cup", "metal-cup"],
        async (container, i) =>
          (await lastingPour(path, { ...options, seed: rigSeed + i, container })).truth.pouredG - 150,
      );
      assert.deepEqual(readCarried(path, SETUP), { overshootsG: [], laws: [], tailsG: [] });
      return { errorsG, ...readCarried(path, trial({ content: "syrup", hideSource: true }).setup) };
    }));
  const [firstG, lastG] = [0, 3].map((pour) => median(series.map(({ errorsG }) => errorsG[pour])));
  assert.ok(Math.abs(lastG) < firstG, `${firstG} and then ${lastG} with ${SEEDS_NOTE}`);
  assert.ok(series.some(({ laws, tailsG }) => laws.length > 1 && tailsG.length > 2));
});

Deno.test("scatter alone is not carried, and a steady miss is", () => {
  assert.equal(biasFromG([], SETUP), 0);
  assert.equal(biasFromG([1], SETUP), 0);
  assert.equal(biasFromG([6, -4, 5, -3], SETUP), 0);
  assertNear(biasFromG([6, 5, 7, 6], SETUP), 6, 0.2);
});

Deno.test("whatever was learned, a bias is bounded and never lifts the aim past 80 %", () => {
  const overshoots = fc.array(fc.double({ min: -1e6, max: 1e6, noNaN: true }));
  fc.assert(
    fc.property(overshoots, fc.integer({ min: 1, max: 100 }), (overshootsG, percent) => {
      const setup = { ...SETUP, target: { unit: "fill", value: percent / 100 } };
      const [biasG, wantedG, holdsG] = [
        biasFromG(overshootsG, setup),
        targetG(setup),
        capacityG(setup.container, setup.content),
      ];
      assert.ok(Math.abs(biasG) <= Math.min(0.1 * holdsG, 0.2 * wantedG) + 0.05);
      assert.ok(wantedG - biasG <= Math.max(wantedG, 0.8 * holdsG) + 0.05);
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("the rim is guarded even against a bias far past its bounds", async () => {
  const lifted = trial({ to: "70%" });
  lifted.setup.biasG = -300;
  const { ending, truth } = await run(lifted);
  assert.deepEqual([ending.outcome, truth.spilledG], ["overflow", 0]);
});

const reading = (weightOf) => ({ devices }) =>
  devices.scale = devices.scale.pipe(map((weight) => ({ ...weight, weightG: weightOf(weight) })));
const UNTEACHING = {
  "a pour that falls short": { alter: ({ world }) => world.source.heldMl = 135 },
  "a pour that lost a sensor": { fault: { kind: "mic-gone", atS: 1 } },
  "the paper's rule": { stop: "paper" },
  "a pour to full": { to: "full" },
  "a pour into a cup of unknown size": { to: "50%", hideContainer: true },
  "a level in a cup that was not empty": { to: "75%", seed: 2, fault: { kind: "cup-prefilled", atS: 0 } },
  "a scale that has gone": { sensors: ["mic"], fault: { kind: "scale-gone", atS: 1 } },
  "a scale that is frozen": { sensors: ["mic"], fault: { kind: "scale-frozen", atS: 0 } },
  "a scale that never settles": {
    sensors: ["mic"],
    alter: reading(({ weightG, atS }) => weightG + 8 * Math.sin(9 * atS)),
  },
};
for (const [what, options] of Object.entries(UNTEACHING)) {
  Deno.test(
    `no bias is learned from ${what}`,
    withFile(async (path) => {
      assert.equal((await lastingPour(path, options)).next_bias_g, undefined);
      assert.ok(!existsSync(path) || !JSON.parse(Deno.readTextFileSync(path)).pours.length);
    }),
  );
}

Deno.test(
  "a bias is learned in spite of a caution about the model",
  withFile(async (path) => {
    const { warnings, next_bias_g } = await lastingPour(path, { content: "milk" });
    assert.deepEqual([warnings.length, typeof next_bias_g], [1, "number"]);
  }),
);

Deno.test("a scale that only measures is waited for, even a slow one after a person's pour", async () => {
  const { poured_g, truth } = await lastingPour(null, { pourer: "hand", sensors: ["mic"], scale: "dymo" });
  assertNear(poured_g, truth.pouredG, 3);
});

Deno.test(
  "each container, content and set of sensors keeps its own last ten pours",
  withFile((path) => {
    const others = [{ container: "metal-cup" }, { content: "milk" }, { sensors: ["mic"] }, { pourer: "hand" }]
      .map((options) => trial(options).setup);
    for (let overG = 1; overG <= 12; overG++) addOvershoot(path, SETUP, overG);
    others.forEach((setup, i) => addOvershoot(path, setup, -1 - i));
    assert.deepEqual(readOvershootsG(path, trial({ to: "60%", seed: 9 }).setup), [3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
    assert.deepEqual(others.map((setup) => readOvershootsG(path, setup)), [[-1], [-2], [-3], [-4]]);
  }),
);

Deno.test(
  "a bias that cannot be kept is a warning, and the pour is still reported",
  withFile(async (_path, dir) => {
    const { outcome, warnings } = await lastingPour(`${dir}/missing/rig.bias.json`, {});
    assert.equal(outcome, "reached");
    assert.match(warnings[0], /bias is not kept in .*missing/);
  }),
);

Deno.test(
  "a file cut short anywhere is refused, and is never written over",
  withFile((path) => {
    addOvershoot(path, SETUP, 3);
    const whole = Deno.readTextFileSync(path).trim();
    for (let length = 0; length < whole.length; length += 7) {
      Deno.writeTextFileSync(path, whole.slice(0, length));
      assert.throws(() => addOvershoot(path, SETUP, 1), InputError);
      assert.equal(Deno.readTextFileSync(path), whole.slice(0, length));
    }
  }),
);

Deno.test(
  "pour names a damaged or newer file beside the rig file before it touches a device, and --no-bias leaves it be",
  withFile(async (path, dir) => {
    await Deno.writeTextFile(`${dir}/rig.toml`, 'arm.kind = "hand"\n[scale]\nprotocol = "dymo"\nport = "unplugged"');
    const pour = ["pour", "--rig", `${dir}/rig.toml`, "--to", "50g", "--container", "top=70,bottom=70,height=90"];
    const DAMAGE = [
      [
        '{"format_version":1,"pours":[{"kind":{},"overshoots_g":["3"]}]}',
        /rig.bias.json: .* pours.0.overshoots_g.0.*delete it/,
      ],
      ['{"format_version":3}', /format 3 is newer.*Upgrade/],
    ];
    for (const [text, pattern] of DAMAGE) {
      await Deno.writeTextFile(path, text);
      assertRefused(await psnn(pour), pattern);
    }
    assert.match((await psnn([...pour, "--no-bias"])).stderr, /cannot read unplugged/);
  }),
);
