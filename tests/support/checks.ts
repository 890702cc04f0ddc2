import assert from "node:assert/strict";

export function assertNear(actual, expected, tolerance, label = "value") {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${label} is ${actual}, not within ${tolerance} of ${expected}`);
}

/** Bad input gets one line that names its cause, exit status 2, and no other output. */
export function assertRefused({ code, stdout, stderr }, pattern) {
  assert.match(stderr, pattern);
  assert.equal(stderr.trim().split("\n").length, 1, stderr);
  assert.equal(stdout, "");
  assert.equal(code, 2);
}
