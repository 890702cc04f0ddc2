/** What people type for options and answers. */
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { numberIn } from "../../src/cli/commands/calibrate/dialogue.ts";
import { parseFilter } from "../../src/cli/learning_options.ts";
import { wholeNumber } from "../../src/cli/options.ts";
import { InputError } from "../../src/errors.ts";
import { SENSORS } from "../../src/messages.ts";
import { parseCrop } from "../../src/signal/picture.ts";
import { FAULT_KINDS } from "../../src/simulator/faults.ts";
import * as values from "../../src/trial/values.ts";
import { assertNear } from "../support/checks.ts";

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 500 });
const hundredths = (least, most) => fc.integer({ min: 100 * least, max: 100 * most }).map((count) => count / 100);
const space = fc.constantFrom("", " ", "  ");

Deno.test("a target is read in any unit, case and spacing", () => {
  const units = [
    ["g", "g", 1],
    ["kg", "g", 1000],
    ["oz", "g", 28.349523125],
    ["ml", "ml", 1],
    ["l", "ml", 1000],
    ["%", "fill", 0.01],
  ];
  holds(
    hundredths(1, 999),
    fc.constantFrom(...units),
    space,
    fc.boolean(),
    (number, [name, unit, size], gap, isLoud) => {
      const target = values.parseTarget(`${gap}${number}${gap}${isLoud ? name.toUpperCase() : name}${gap}`);
      assert.equal(target.unit, unit);
      assertNear(target.value, number * size, 1e-6);
    },
  );
});

Deno.test("a container's sizes are read in any order, and its name reads back as itself", () => {
  const request = fc.shuffledSubarray(["top", "bottom", "height"], { minLength: 3 });
  const sizes = fc.record({ top: hundredths(10, 400), bottom: hundredths(0, 400), height: hundredths(20, 500) });
  holds(sizes, request, space, fc.constantFrom("", "mm"), (mm, keys, gap, unit) => {
    const { container } = values.parseContainer(keys.map((key) => `${gap}${key}${gap}=${mm[key]}${gap}${unit}`).join());
    assert.deepEqual(container.sections, [{ bottomMm: mm.bottom, topMm: mm.top, heightMm: mm.height }]);
    assert.deepEqual(values.parseContainer(container.name), { container });
  });
});

Deno.test("sensors, faults, filters and numbers read back as they were written", () => {
  holds(fc.array(fc.constantFrom(...SENSORS), { minLength: 1 }), space, (sensors, gap) => {
    assert.deepEqual(
      values.parseSensors(sensors.join(`,${gap}`)),
      SENSORS.filter((sensor) => sensors.includes(sensor)),
    );
  });
  holds(fc.constantFrom(...FAULT_KINDS), hundredths(0, 120), (kind, atS) => {
    assert.deepEqual(values.parseFault(`${kind}@${atS}`), { kind, atS });
  });
  holds(fc.stringMatching(/^[a-z]+$/), fc.string(), (column, value) => {
    assert.deepEqual(parseFilter(`${column}=${value}`), { [column]: value.trim() });
  });
  holds(fc.integer({ min: -5, max: 25 }), (count) => {
    const isInRange = count >= 1 && count <= 20;
    const read = () => wholeNumber("--pours", 1, 20)(`${count}`);
    isInRange ? assert.equal(read(), count) : assert.throws(read, InputError);
    assert.equal(numberIn({ minValue: 1, maxValue: 20 }, `${count} mm`), isInRange ? count : null);
  });
});

Deno.test("any slip is either read as finite numbers or refused in one line", () => {
  const EXAMPLES = [
    [values.parseTarget, "150.5g"],
    [values.parseContainer, "top=75,bottom=50,height=100"],
    [values.parseContent, "water"],
    [values.parseSensors, "mic,scale"],
    [values.parseFault, "mic-gone@6.5"],
    [parseFilter, "container=mug"],
    [wholeNumber("--seed", 0, 99), "42"],
    [(text) => parseCrop(text, "--crop"), "120x260+300+80"],
  ];
  const slip = fc.oneof(
    fc.string({ unit: "binary-ascii", maxLength: 3 }),
    fc.constantFrom("-", "e9", ",", "\n", "NaN", "9".repeat(400), "constructor", "１"),
  );
  const numbersIn = (value) =>
    typeof value === "object" ? Object.values(value).flatMap(numbersIn) : typeof value === "number" ? [value] : [];
  for (const [parse, example] of EXAMPLES) {
    holds(fc.nat(example.length), fc.nat(3), slip, (at, cut, typed) => {
      let value;
      try {
        value = parse(example.slice(0, at) + typed + example.slice(at + cut));
      } catch (error) {
        assert.ok(error instanceof InputError, error);
        return assert.doesNotMatch(error.message, /[\r\n]/);
      }
      for (const number of numbersIn(value)) assert.ok(Number.isFinite(number) && number >= 0, `${number}`);
    });
  }
});
