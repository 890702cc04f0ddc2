/** The dashboard's operator in this process, for stations that the command line cannot give and for timing. */
import { mock } from "node:test";
import { conduct } from "../../src/cli/conduct.ts";
import { dashboardOperator } from "../../src/cli/dashboard_operator.ts";
import { simulatedStation } from "../../src/cli/simulated_station.ts";
import { Terminal } from "../../src/cli/terminal.ts";
import { shippedModel } from "./trials.ts";

export const station = (options = {}) => simulatedStation({ model: shippedModel, stop: "predict" }, options);

/** `nextTrial` waits for an order, and gives its report or why it did not run. */
export async function operating(station, use) {
  const printed = mock.method(console, "error", () => {});
  mock.method(Terminal.prototype, "print", () => {});
  const ending = new AbortController();
  const operator = await dashboardOperator(station, { seed: 1 }, { json: true }, ending.signal);
  const [address] = printed.mock.calls.at(-1).arguments[0].match(/http:\S+/);
  printed.mock.restore();
  async function nextTrial(onStreams = (_streams) => {}) {
    try {
      const trial = await station.prepare(await operator.nextOrder());
      await operator.confirm(trial);
      const watch = (streams, stop) => (onStreams(streams), operator.watch(trial, streams, stop));
      const report = await conduct(trial, { pace: "real", interrupted: ending.signal, watch });
      operator.finish(report);
      return report;
    } catch (error) {
      operator.refuse(error);
      return error;
    }
  }
  try {
    await use({ address, nextTrial });
  } finally {
    ending.abort("the end of the test");
    await operator.close();
    mock.restoreAll();
  }
}
