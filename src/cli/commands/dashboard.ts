import type { Command } from "commander";
import { wholeNumber } from "../values.ts";
import { command, exitWith } from "./shared.ts";

export const dashboardCommands: Command[] = [
  command("view", "Open recorded trials in the dashboard. Nothing moves.", "deno task view fixtures --port 8080")
    .argument("<path>", "a recorded trial, or a folder of them")
    .option("--port <n>", "the dashboard's port (default: any free one)", wholeNumber("--port", 0, 65_535))
    .option("--host <address>", "where the dashboard listens (default: this computer only)")
    .option("--json", "print the address as a JSON line")
    .action(exitWith(async (place, options) => await (await import("../view.ts")).view(place, options))),
  command("chart", "Print the pour's statechart as Mermaid.", "deno task chart > pour.mmd")
    .option("--json", "print its states and arrows as a JSON line")
    .action(exitWith(async (options) => (await import("../chart.ts")).chart(options))),
];
