/** A rig driven by a user's program, through the real command line. */
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { inRealTime, until } from "./peers/process.ts";
import { faultyArm, isRunning, PLAIN_ARM, programRig, PYTHON } from "./peers/program.ts";
import { atKeyboard } from "./peers/user.ts";
import { assertNear } from "./support/checks.ts";
import { psnn, ROOT } from "./support/cli.ts";
import { testWith } from "./support/peers.ts";

const MUJOCO_PYTHON = Deno.env.get("PSNN_TEST_MUJOCO_PYTHON");
const STAGGER_MS = 500;
/** Pours that all begin at once fall behind the clock on two cores. */
const POUR_TURN_MS = 1800;
const test = (name, scenario) => testWith(PYTHON, name, inRealTime(scenario));
const python = (code) => ["python3", "-c", `import sys, time\n${code}`];
const forEver = (line, pauseS = 0.02) => python(`while True:\n print('${line}')\n time.sleep(${pauseS})`);

/** These mostly wait, so they can share the computer, once all have loaded: `myTurn` waits for that. */
async function together(cases, check) {
  const loading = new Set(Object.keys(cases));
  const results = await Promise.allSettled(
    Object.entries(cases).map(async ([name, each], i) => {
      await setTimeout(STAGGER_MS * i);
      async function myTurn(turnMs = POUR_TURN_MS) {
        loading.delete(name);
        await until(() => !loading.size, "the others");
        await setTimeout(turnMs * i);
      }
      await check(name, each, myTurn).finally(() => loading.delete(name));
    }),
  );
  const failure = results.find(({ status }) => status === "rejected");
  if (failure) throw failure.reason;
}

test("an arm of 30 lines passes doctor, pours 150 g to within 5 g, and replays", async () => {
  await using rig = await programRig(PLAIN_ARM);
  const checked = await psnn(["doctor", "--rig", rig.path, "--json"]);
  assert.deepEqual(checked.lines().map(({ device, ok }) => [device, ok]), [["scale", true], ["arm", true]]);
  assert.match(checked.stderr, /Running `python3 \S+plain_arm.py/);

  await using user = atKeyboard([...rig.pour, "--record", rig.dir]);
  await user.sees(/Real rig.*python3 \S+plain_arm.py/);
  await user.answers(/Press Enter/);
  assert.equal(await user.ended, 0, user.stdout);
  const [{ upright, warnings, recording }] = user.lines();
  assert.deepEqual([upright, warnings, isRunning(rig.world().pid)], [true, [], false]);
  assertNear(rig.world().poured, 150, 5, "what was truly poured");
  assert.equal((await psnn(["replay", recording])).code, 0);
});

testWith(
  { "a Python with MuJoCo in PSNN_TEST_MUJOCO_PYTHON": MUJOCO_PYTHON },
  "the example in MuJoCo pours 150 g to within 5 g",
  inRealTime(async () => {
    const env = {
      PATH: `${MUJOCO_PYTHON.replace(/\/\w+$/, "")}:${Deno.env.get("PATH")}`,
      PYTHONDONTWRITEBYTECODE: "1",
    };
    const request = "--rig examples/mujoco.toml --container cup --to 150g --yes --json --no-record --no-bias";
    const { code, stdout, stderr, lines } = await psnn(["pour", ...request.split(" ")], { env });
    assert.equal(code, 0, stdout + stderr);
    assertNear(lines()[0].poured_g, 150, 5, "what landed in the container");
  }),
);

test("doctor names what is wrong with a program, and the last of its standard error", () =>
  together({
    missing: [["no-such-arm"], /"no-such-arm" is not found/],
    "one word": [["python3 arm.py"], /no shell/],
    dies: [python("import no_such_sdk"), /status 1.*No module named 'no_such_sdk'/],
    floods: [python(`while True: print('{"tilt_deg": 0}')`), /floods/],
    "only answers": [python("print('waiting', file=sys.stderr)\ninput()"), /no tilt_deg in 2 s.*unasked.*waiting/],
    "wrong key": [forEver('{"tilt": 0}'), /writes no tilt_deg.*"tilt": 0/],
    slow: [forEver('{"tilt_deg": 0}', 0.2), /ms apart/],
    chatty: [forEver('{"tilt_deg": 0}\\nmoving'), /not a JSON object \('moving'\)/],
    "not zeroed": [forEver('{"tilt_deg": 90}'), /reports 90 degrees/],
    kilograms: [forEver('{"tilt_deg": 0, "weight_g": 0.2124}'), /looks like kilograms/],
  }, async (name, [command, pattern]) => {
    await using rig = await programRig(command, name === "only answers" ? "start_s = 2" : "");
    const { code, stdout } = await psnn(["doctor", "--rig", rig.path]);
    assert.equal(code, 1, name);
    assert.match(stdout, pattern);
  }));

test("a program that fails in mid-pour is named, and the source ends upright or the alarm is raised", () =>
  together({
    dies: [/servo 5 overheated/, 2],
    "dies-for-good": [/servo 5 overheated/, 2],
    stalls: [/stopped writing tilt_deg.*wrist is warm/, 2],
    rubbish: [/Segmentation fault.*wrist is warm/, 2],
    "stops-reading": [/still reads its input.*wrist is warm/, 2],
    floods: [/floods.*wrist is warm/, 1],
    "reports-radians": [/looks like radians/, 1],
  }, async (mistake, [pattern, starts], mayStart) => {
    await using rig = await programRig(faultyArm(mistake));
    await using user = await rig.inMidPour(1, { mayStart });
    const code = await user.ended;
    assert.match(user.stdout, pattern, user.stdout + user.stderr);
    const [{ outcome, upright }] = user.lines();
    assert.deepEqual(
      [mistake, code, outcome, upright, rig.world().starts],
      [mistake, 1, "fault", mistake !== "dies-for-good", starts],
    );
    if (!upright) {
      assert.match(user.stderr, /CANNOT TILT BACK.*the port is busy/);
      assert.ok(rig.world().tilt > 8);
      rig.rig(Deno.readTextFileSync(rig.path).replace(mistake, "none"));
      assert.equal((await psnn(["arm", "upright", "--rig", rig.path, "--yes"])).code, 0);
    }
    assertNear(rig.world().tilt, 0, 4, `the true tilt after ${mistake}`);
  }));

test("whatever ends pour or its supervisor, the source ends upright and no program is left", () =>
  together({
    // A terminal signals the whole process group. The first two arms have no watchdog of their own.
    "Ctrl-C": [faultyArm("none"), (user) => Deno.kill(-user.pid, "SIGINT"), /stopped by Ctrl-C/],
    "kill -9": [faultyArm("none"), (user) => user.signal("SIGKILL"), /^/],
    supervisor: [PLAIN_ARM, (_, { supervisor }) => Deno.kill(supervisor, "SIGKILL"), /MAY BE DRAINING/],
  }, async (name, [command, strike, pattern], mayStart) => {
    await using rig = await programRig(command);
    await using user = await rig.inMidPour(15, { mayStart, detached: true });
    strike(user, rig.world());
    await user.sees(pattern);
    await until(() => !isRunning(rig.world().pid), "the program to end");
    assertNear(rig.world().tilt, 0, 2, `the true tilt after ${name}`);
    assert.equal(rig.world().starts ?? 1, 1);
  }));

test("calibrate times an arm on the helper, and refuses radians, a reversed sign and a missing watchdog", () => {
  const onHelper = python(
    `sys.dont_write_bytecode = True\nsys.path.append("${ROOT}examples")\nfrom psnn_arm import serve\nsent = [(0, 0)]\n` +
      "serve(lambda deg: (print('moving'), sent.append((time.monotonic() + 0.3, deg))), " +
      "lambda: next(deg for due, deg in reversed(sent) if due < time.monotonic()))",
  );
  return together({
    sound: [onHelper, 0, /by itself[^]*lag_s = 0\.3/],
    "no watchdog": [faultyArm("none"), 2, /left the source at 25 degrees/],
    reversed: [faultyArm("reversed"), 2, /sign is reversed/],
    "reports radians": [faultyArm("reports-radians"), 2, /looks like radians/],
    "takes radians": [faultyArm("takes-radians"), 2, /take commands for radians/],
  }, async (name, [command, status, pattern], myTurn) => {
    await using rig = await programRig(command);
    await using user = atKeyboard(["calibrate", "arm-lag", "--rig", rig.path]);
    await user.sees(/EMPTY/);
    await myTurn(0);
    user.type("\n");
    await user.sees(pattern);
    assert.equal(await user.ended, status, name);
    assertNear(rig.world().tilt, 0, 2, `the true tilt after ${name}`);
  });
});
