import assert from "node:assert/strict";
import { MotorNoise } from "../../src/estimation/motor_noise.ts";
import { Random } from "../../src/random.ts";
import { OnsetDetector } from "../../src/signal/onset.ts";
import { SAMPLE_RATE_HZ } from "../../src/units.ts";

/** The times of the onsets in six seconds of sound, heard in pieces of this size. */
function onsetsOf(sampleAt, pieceSamples = 160) {
  const samples = Float32Array.from({ length: 6 * SAMPLE_RATE_HZ }, (_, i) => sampleAt(i / SAMPLE_RATE_HZ));
  const [detector, times] = [new OnsetDetector(), new Set()];
  for (let at = 0; at < samples.length; at += pieceSamples) {
    detector.hear(samples.subarray(at, at + pieceSamples));
    if (detector.onsetAtS > 0) times.add(detector.onsetAtS);
  }
  return [...times];
}

const random = new Random(1, "hiss");
const hiss = (level) => level * random.noise();
const hum = (s) => 0.1 * Math.sin(2 * Math.PI * 120 * s);

Deno.test("a hiss that sets in is noticed within 30 ms, beneath a far louder hum and in pieces of any size", () => {
  for (const pieceSamples of [160, 37]) {
    const [first, ...rest] = onsetsOf((s) => hum(s) + hiss(s < 3 ? 0.001 : 0.003), pieceSamples);
    assert.ok(first > 3 && first <= 3.03, `${first}`);
    assert.ok(rest.every((s) => s < 3.15), `${rest}`);
  }
});

Deno.test("silence, a noise that swells slowly and a clock that ticks have no onset", () => {
  assert.deepEqual(onsetsOf(() => 0), []);
  assert.deepEqual(onsetsOf((s) => hiss(0.001 * 2 ** s)), []);
  assert.deepEqual(onsetsOf((s) => hiss(s % 1 < 0.02 ? 0.1 : 0.001)), []);
});

/** An arm that adds this much power to a quiet of 1 at 10° a second. */
function explains(addedAtTen, power, degPerS) {
  const [motors, inDb] = [new MotorNoise(), (power) => 10 * Math.log10(power)];
  motors.learnQuiet(inDb(1));
  for (const clatter of [0, 0, 500, 0, 0]) {
    motors.hear(inDb(1 + addedAtTen + clatter), 10);
    motors.learn();
  }
  motors.hear(inDb(power), degPerS);
  return motors.explainsWindow;
}

Deno.test("the motors explain a sound as loud as theirs at that speed, but no louder one, and none in a louder room", () => {
  assert.deepEqual([explains(40, 41, 10), explains(40, 9, 2), explains(40, 150, 40)], [true, true, true]);
  assert.deepEqual([explains(40, 80, 10), explains(40, 41, 2), explains(40, 1, 0)], [false, false, false]);
  assert.equal(explains(0.5, 1.5, 10), false);
});
