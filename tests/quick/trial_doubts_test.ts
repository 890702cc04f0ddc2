import assert from "node:assert/strict";
import { doubtOf } from "../../src/dataset/trial_doubts.ts";
import { cup } from "../../src/physics/container.ts";
import { CONTENTS } from "../../src/physics/contents.ts";
import { capacityG } from "../../src/physics/target.ts";

Deno.test("a robot's weight that stops dead is a frozen scale, unless the container is running over", () => {
  const setup = { scaleStepG: 1, container: cup("mug", 80, 80, 90), content: CONTENTS.water, pourer: "robot" };
  const doubtAt = (fill) => {
    const mostG = fill * capacityG(setup.container, setup.content);
    const weights = Array.from({ length: 120 }, (_, i) => ({ atS: i / 10, weightG: mostG * Math.min(1, i / 100) }));
    return doubtOf({ weights, levels: [], tilts: [], alarms: [] }, setup);
  };
  assert.match(doubtAt(0.9), /seems to have frozen at 10.0 s/);
  assert.equal(doubtAt(0.98), null);
});
