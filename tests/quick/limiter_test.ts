import assert from "node:assert/strict";
import * as fc from "fast-check";
import { readFileSync } from "node:fs";
import { Limiter } from "../../src/safety/limiter.ts";
import { inScratch, ROOT } from "../support/cli.ts";

// Steps of 0.25° and 0.5° a tick, and an age of 0.125 s, are exact in binary, so that edges can be tested exactly.
const LIMITS = { maxTiltDeg: 10, forwardDegPerS: 25, returnDegPerS: 50, maxAgeS: 0.125, longestPourS: 60 };

function step(limiter, wantedDeg, { measuredDeg = 5, requestAgeS = 0, tiltAgeS = 0 } = {}) {
  limiter.request(wantedDeg, 1 - requestAgeS);
  limiter.measure(measuredDeg, 1 - tiltAgeS);
  return limiter.tick(1);
}

function openAt(Kind, tiltDeg) {
  const limiter = new Kind(LIMITS);
  limiter.open();
  for (let i = 0; i < 4 * tiltDeg; i++) step(limiter, tiltDeg);
  return limiter;
}

const CLAIMS = {
  "starts closed, and finds no fault in that": (Kind) => {
    assert.deepEqual(new Kind(LIMITS).tick(0), { tiltDeg: 0, isUpright: false, fault: null });
    assert.equal(step(new Kind(LIMITS), 5).tiltDeg, 0);
  },
  "will not move before it has heard from the controller": (Kind) => {
    const limiter = new Kind(LIMITS);
    limiter.open();
    limiter.measure(0, 0);
    assert.match(limiter.tick(0).fault, /controller/);
  },
  "bounds the angle at both ends": (Kind) => {
    assert.deepEqual([9.875, 10, 10.125].map((deg) => step(openAt(Kind, 10), deg).tiltDeg), [9.875, 10, 10]);
    assert.deepEqual([0.125, 0, -0.125].map((deg) => step(openAt(Kind, 0.25), deg).tiltDeg), [0.125, 0, 0]);
  },
  "bounds the speed each way": (Kind) => {
    assert.equal(step(openAt(Kind, 0), 9).tiltDeg, 0.25);
    assert.deepEqual([5.125, 5.25, 5.375].map((deg) => step(openAt(Kind, 5), deg).tiltDeg), [5.125, 5.25, 5.25]);
    assert.deepEqual([4.625, 4.5, 4.375].map((deg) => step(openAt(Kind, 5), deg).tiltDeg), [4.625, 4.5, 4.5]);
  },
  "accepts inputs up to their age, and tilts back on older ones": (Kind) => {
    for (const [age, blamed] of [["requestAgeS", /controller/], ["tiltAgeS", /arm/]]) {
      assert.deepEqual(step(openAt(Kind, 5), 5, { [age]: 0.125 }), { tiltDeg: 5, isUpright: false, fault: null });
      const { tiltDeg, fault } = step(openAt(Kind, 5), 5, { [age]: 0.126 });
      assert.equal(tiltDeg, 4.5);
      assert.match(fault, blamed);
    }
  },
  "tilts back on a value that is not finite": (Kind) => {
    for (const bad of [NaN, Infinity, -Infinity]) {
      assert.equal(step(openAt(Kind, 5), bad).tiltDeg, 4.5);
      assert.equal(step(openAt(Kind, 5), 5, { measuredDeg: bad }).tiltDeg, 4.5);
    }
  },
  "stays closed, and reports its fault once": (Kind) => {
    const failed = openAt(Kind, 5);
    step(failed, NaN);
    const stopped = openAt(Kind, 4.5);
    stopped.close();
    for (const limiter of [failed, stopped]) {
      limiter.open();
      assert.deepEqual([step(limiter, 9).tiltDeg, step(limiter, NaN).fault], [4, null]);
    }
  },
  "says upright only when commanded so, and freshly measured within two degrees": (Kind) => {
    const isUpright = (wantedDeg, news) => step(openAt(Kind, 0.25), wantedDeg, news).isUpright;
    assert.deepEqual([2, 2.01, -2, -2.01].map((measuredDeg) => isUpright(0, { measuredDeg })), [
      true,
      false,
      true,
      false,
    ]);
    assert.deepEqual(
      [isUpright(0.25, { measuredDeg: 0 }), isUpright(0, { measuredDeg: 0, tiltAgeS: 1 })],
      [false, false],
    );
  },
  "takes an arm that has come to rest within four degrees for upright": (Kind) => {
    const isUpright = ([measuredDeg, atS]) => {
      const limiter = openAt(Kind, 0.25);
      limiter.close();
      limiter.measure(measuredDeg, atS);
      return limiter.tick(atS).isUpright;
    };
    assert.deepEqual([[4, 2.5], [4, 2.51], [-4, 2.51], [4.01, 9]].map(isUpright), [false, true, true, false]);
  },
};

for (const [claim, check] of Object.entries(CLAIMS)) Deno.test(`the limiter ${claim}`, () => check(Limiter));

Deno.test("whatever it is given, the limiter stays within its limits, and once closed it gets upright", () => {
  const wild = fc.oneof({ weight: 30, arbitrary: fc.double({ min: -5, max: 20, noNaN: true }) }, fc.double());
  fc.assert(
    fc.property(fc.array(fc.tuple(wild, wild), { maxLength: 200, size: "max" }), (inputs) => {
      const limiter = openAt(Limiter, 8);
      let last = 8;
      for (const [wantedDeg, measuredDeg] of inputs) {
        const { tiltDeg } = step(limiter, wantedDeg, { measuredDeg });
        assert.ok(tiltDeg >= 0 && tiltDeg <= 10 && tiltDeg <= last + 0.25 && tiltDeg >= last - 0.5);
        last = tiltDeg;
      }
      limiter.close();
      for (let i = 0; i < 21; i++) last = limiter.tick(100).tiltDeg;
      assert.equal(last, 0);
    }),
    { seed: 1 },
  );
});

const MUTATIONS = [
  [/ <= /g, " < "],
  [/ === /g, " !== "],
  [/ && /g, " || "],
  [/ [-+] /g, " * "],
  [/ \* /g, " / "],
  [/\(!/g, "("],
  [/(?<=[ (])[012](?=[;,) ])(?!, atS)/g, "0.5"],
  [/Math\.abs|Number\.isFinite/g, "Number"],
  [/clamp/g, "((x) => x)"],
  [/this\.close\(\)|this\.#(gate|request|measured) = [^;]+/g, "null"],
];

Deno.test("every small change to the limiter's code breaks one of its claims", () =>
  inScratch(async (dir) => {
    const source = readFileSync(`${ROOT}/src/safety/limiter.ts`, "utf8").replaceAll('"../', `"${ROOT}/src/`).replace(
      /\/\*\*.*?\*\//gs,
      "",
    );
    const from = source.indexOf("const UPRIGHT_DEG");
    const mutants = MUTATIONS.flatMap(([pattern, to]) =>
      [...source.matchAll(pattern)].filter(({ index }) => index > from)
        .map(({ index, 0: found }) => ({
          code: source.slice(0, index) + to + source.slice(index + found.length),
          at: source.slice(index - 20, index + 20),
        }))
    );
    const breaksAClaim = async (code, name) => {
      await Deno.writeTextFile(`${dir}/${name}.ts`, code);
      const { Limiter: Kind } = await import(`${dir}/${name}.ts`);
      return (await Promise.allSettled(Object.values(CLAIMS).map((check) => Promise.try(check, Kind)))).some((
        { reason },
      ) => reason);
    };
    assert.ok(mutants.length > 25 && !await breaksAClaim(source, "unchanged"));
    const survivors = [];
    for (const [i, { code, at }] of mutants.entries()) if (!await breaksAClaim(code, i)) survivors.push(at);
    assert.deepEqual(survivors, []);
  }));
