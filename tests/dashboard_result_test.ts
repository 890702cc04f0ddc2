/** What the page says when a trial has ended. The trials run flat out, behind the dashboard's own operator. */
import assert from "node:assert/strict";
import { parseFault } from "../src/trial/values.ts";
import {
  assertInSight,
  atTime,
  caughtUp,
  CHROMIUM,
  drawn,
  inBrowser,
  outcomeOf,
  PHONE,
  post,
  textOf,
} from "./support/browser.ts";
import { operating, simulated } from "./support/browser_operator.ts";
import { assertNear } from "./support/checks.ts";
import { testWith } from "./support/peers.ts";

const RED = "rgb(209, 36, 47)";
const styleOf = (page, selector) => page.locator(selector).evaluate((element) => ({ ...getComputedStyle(element) }));
const numbersIn = (text) => text.replaceAll("−", "-").match(/[-+]?\d+\.?\d*/g).map(Number);

testWith(CHROMIUM, "the page tells the truth about how a trial ended", (test) => {
  let [options, change] = [{}, (trial) => trial];
  const rig = { ...simulated(), prepare: async (request) => change(await simulated(options).prepare(request)) };
  return operating(rig, ({ address, watchAddress, nextTrial }) =>
    inBrowser(async (open) => {
      const [page, watcher] = [await open(address), await open(watchAddress, { viewport: PHONE })];
      const tally = async (name) => numbersIn(await textOf(page, `#tallies tr:has-text("${name}")`));
      const legend = async (name) => numbersIn(await textOf(page, `#amounts .key.${name}`))[0];
      async function pour(to, { fault, beforeReport, onStreams, ...others } = {}) {
        options = { fault: fault && parseFault(fault), ...others };
        const trial = nextTrial(onStreams, beforeReport);
        await post(address, { type: "request", to, container: "plastic-cup", content: "water" });
        const report = await trial;
        for (const each of [page, watcher]) {
          await each.locator("#name", { hasText: `seed ${report.seed}` }).waitFor();
          await outcomeOf(each);
        }
        return report;
      }

      await test.step("a lost scale is in the result, on a watcher's first screen, and no longer plotted", async () => {
        await pour("150g", { fault: "scale-gone@1" });
        assert.match(
          await textOf(watcher, "#warnings"),
          /The scale failed at [\d.]+ s, and the pour went on without it/,
        );
        await assertInSight(watcher, "#warnings");
        assert.notEqual(await page.getAttribute("#outcome", "class"), "good");
        assert.match(await textOf(page, "#facts"), /Steered by microphone, camera, scale until [\d.]+ s/);
        assert.equal(await textOf(page, "#amounts .key.scale"), "scale –");
        assert.deepEqual(
          await page.locator("#bands b").evaluateAll((all) => all.slice(0, 2).map((b) => b.textContent)),
          [
            "scale-gone",
            "warning",
          ],
        );
        await page.locator("#scrub").fill("1");
        await atTime(page, 1);
        assertNear(await legend("scale"), 0, 2);
        assert.ok(await page.isVisible("#warnings"));
      });

      await test.step("a stalled arm gets the red banner as soon as it is noticed, and keeps it", async () => {
        const seesAlarm = async (pattern) => {
          await watcher.locator("#alarm", { hasText: pattern }).waitFor();
          await assertInSight(watcher, "#alarm");
          assert.equal((await styleOf(watcher, "#alarm")).backgroundColor, RED);
          assert.ok(parseFloat((await styleOf(watcher, "#alarm-title")).fontSize) >= 24);
        };
        await pour("150g", { fault: "arm-stall@1", beforeReport: () => seesAlarm(/Fault: the source is not upright/) });
        await seesAlarm(/^The source is not upright/);
        const [band, outcome] = [
          await styleOf(page, '#bands [data-state="returning"] span'),
          await styleOf(page, "#outcome"),
        ];
        assert.equal(band.backgroundColor, outcome.color);
      });

      await test.step("a level is shown as what it holds, in %, apart from what was added", async () => {
        const { poured_g, spilled_g, estimated_fill } = await pour("60%", { fault: "cup-prefilled" });
        assert.ok(await page.isHidden("#alarm"));
        assert.match(await textOf(page, ".amount"), /^Holds, estimated \d+ of 60 %$/);
        const [estimated, , measured, error] = await tally("Holds");
        assertNear(estimated, 100 * estimated_fill, 0.06);
        assertNear(error, measured - 60, 0.11);
        assertNear(await legend("truth"), measured, 0.2);
        assertNear(await legend("estimate"), estimated, 0.2);
        assertNear((await tally("Added")).at(-1), poured_g - spilled_g, 0.06);
        assert.doesNotMatch(await textOf(page, "#amounts"), /\d g/);
      });

      await test.step("what missed the container was spilled, not added", async () => {
        const { spilled_g } = await pour("150g", { fault: "cup-missing", hideWeight: true });
        assert.match(await textOf(page, ".amount"), /^Added, estimated \d+ of 150 g$/);
        assert.match(await textOf(page, "#fill"), /estimated/);
        // The last drops may still be in the air.
        for (const addedG of [await legend("truth"), (await tally("Added"))[2]]) assert.ok(addedG < 0.5, `${addedG} g`);
        assert.deepEqual(await tally("Spilled"), [spilled_g]);
      });

      await test.step("amounts are in the unit that was typed", async () => {
        const { poured_g } = await pour("80 ml");
        assert.match(await textOf(page, ".amount"), /of 80 ml$/);
        assert.doesNotMatch(await textOf(page, "#summary"), /\d g/);
        for (const shownMl of [(await tally("Added"))[2], await legend("truth")]) assertNear(shownMl, poured_g, 0.5);
      });

      await test.step("no gram rests on the stand-in for a container of unknown size", async () => {
        await pour("40%", { hideContainer: true, pourer: "hand" });
        for (const part of [".headline", "#facts", "#amounts"]) assert.doesNotMatch(await textOf(page, part), /\d g/);
      });

      await test.step("a person's Stop stays up after the trial, even as it is played back", async () => {
        await page.click("#log >> text=pouring");
        await drawn(page);
        assert.equal(await page.textContent("#cue:visible"), "Stop pouring");
      });

      await test.step("a miss is shown as one, with its tolerance", async () => {
        change = (trial) => ({ ...trial, learn: (report) => ({ ...report, outcome: "missed", tolerance_g: 5 }) });
        await pour("60g");
        change = (trial) => trial;
        assert.match(await textOf(page, "#result"), /^Missed the target .*The tolerance is ±5 g/);
        assert.equal(await page.getAttribute("#outcome", "class"), "bad");
      });

      await test.step("a reload after a very short trial shows its ending", async () => {
        await pour("150g", { fault: "estop@0" });
        await page.reload();
        await caughtUp(page);
        assert.equal(await outcomeOf(page), "Ended by a fault");
        assert.doesNotMatch(await textOf(page, "#summary"), /Not started/);
        assert.equal(await page.locator("#log .future").count(), 0);
      });
    }), { pace: "fast" });
});
