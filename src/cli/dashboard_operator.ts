/** Takes a series of trials' orders from the dashboard, and shows them there as well as in the terminal. */
import { dashboard } from "../../actors/dashboard.ts";
import { mismatchOf } from "../../models/model.ts";
import { asDescribed } from "../control/plan.ts";
import { Journal } from "../dashboard/journal.ts";
import { headOf } from "../dashboard/narrator.ts";
import type { Command, Desk, TypedOrder } from "../dashboard/protocol.ts";
import { type Listening, serveDashboard } from "../dashboard/server.ts";
import { InputError, messageOf } from "../errors.ts";
import type { Target } from "../messages.ts";
import { round } from "../numbers.ts";
import { atTheRig } from "./rig_operator.ts";
import type { Operator, Order, Station } from "./station.ts";
import { Terminal } from "./terminal.ts";
import { terminalOperator } from "./terminal_operator.ts";
import { parseTarget } from "./values.ts";

export interface DashboardOptions extends Listening {
  ui?: boolean;
  json?: boolean;
}

function targetText(target: Target | undefined): string {
  if (!target || target.unit === "full") return target?.unit ?? "";
  return target.unit === "fill" ? `${round(100 * target.value, 2)}%` : `${round(target.value, 2)}${target.unit}`;
}

function orderOf({ to, container, content }: TypedOrder, seed: number): Order {
  return { to: parseTarget(to), container: container || undefined, content: content || undefined, seed };
}

/** `first` is what the command line asked for. It fills in the page's form, and nothing moves until Start. */
export async function dashboardOperator(
  station: Station,
  first: Order,
  options: DashboardOptions,
  interrupted: AbortSignal,
): Promise<Operator> {
  const { isReal, notice, containers, contents } = station;
  const journal = new Journal();
  // Preparing a simulated trial touches nothing, and gives the page its defaults and something to show.
  const { setup } = isReal ? { setup: null } : await station.prepare(first);
  if (setup) journal.add(headOf(setup, first.seed));
  const order = {
    to: targetText(first.to ?? setup?.target),
    container: first.container ?? containers.find((name) => name === setup?.container.name) ?? "",
    content: first.content ?? contents[0],
  };
  const desk: Desk = {
    phase: "ready",
    isReal,
    notice,
    containers,
    contents,
    order,
    plan: 0,
    refusal: null,
    caution: null,
  };
  const update = (changes: Partial<Desk>): void => journal.setDesk(Object.assign(desk, changes));
  let seed = first.seed;
  let ordered = Promise.withResolvers<Order | null>();
  let confirmed = Promise.withResolvers<void>();
  /** One for each order, so that a Stop that comes before its trial has begun is not lost. */
  let stopped = Promise.withResolvers<void>();
  let isStopped = false;

  function obey(command: Command): void {
    if (command.type === "stop") {
      isStopped = true;
      stopped.resolve();
    } else if (command.type === "confirm") {
      if (desk.phase === "confirming" && command.plan === desk.plan) confirmed.resolve();
    } else if (desk.phase === "ready") {
      const { to, container, content } = command;
      [stopped, isStopped] = [Promise.withResolvers(), false];
      try {
        ordered.resolve(orderOf(command, seed));
        update({ phase: "preparing", order: { to, container, content }, refusal: null });
      } catch (error) {
        update({ refusal: messageOf(error) });
      }
    }
  }

  const server = serveDashboard(options, (wake) => journal.open(wake), obey);
  const printing = terminalOperator(station, [], { json: options.json, isWatched: true });
  // The page asks for Start, but a key in the terminal must still stop a real arm.
  const terminal = isReal ? atTheRig(printing, { yes: true, json: options.json }, interrupted) : printing;
  const addresses = `Dashboard:  ${server.address("operator")}\nWatch only: ${server.address("visitor")}`;
  if (options.json) console.error(addresses);
  else new Terminal().print(`${addresses}\nPress Start on the page. Ctrl-C ends the program.`);
  interrupted.addEventListener("abort", () => {
    ordered.resolve(null);
    obey({ type: "stop" });
  });

  return {
    nextOrder: () => {
      update({ phase: "ready" });
      return (ordered = Promise.withResolvers()).promise;
    },
    refuse: ({ message }) => update({ refusal: message }),
    confirm: async (trial) => {
      if (!isStopped) journal.add(headOf(trial.setup, trial.simulation?.seed ?? null));
      update({ caution: trial.model && mismatchOf(trial.model, asDescribed(trial.setup)) });
      if (isReal) {
        confirmed = Promise.withResolvers();
        update({ phase: "confirming", plan: desk.plan + 1 });
        await Promise.race([confirmed.promise, stopped.promise]);
      }
      if (isStopped) throw new InputError("Stopped before it began. Nothing moved.");
      seed++;
      update({ phase: "running" });
      return await terminal.confirm(trial);
    },
    watch: (trial, streams, stop) => {
      stopped.promise.then(() => stop("the dashboard"));
      dashboard(journal, trial.setup, streams, trial.simulation?.truth);
      terminal.watch(trial, streams, stop);
    },
    finish: (report) => {
      journal.add({ type: "report", report });
      terminal.finish(report);
    },
    close: async () => {
      await terminal.close();
      await server.close();
    },
  };
}
