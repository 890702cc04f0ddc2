import { type Command, Option } from "commander";
import { parseSensors } from "../values.ts";
import { command, exitWith } from "./shared.ts";

const PLACE = ["<path>", "a recorded trial, or a folder of them"] as const;

export const trialCommands: Command[] = [
  command(
    "replay",
    "Run recorded trials through today's code and compare the decisions. Nothing moves.",
    "deno task replay fixtures/reached.mcap --explain",
  )
    .argument(...PLACE)
    .option("--explain", "tell why the pour missed")
    .option("--model <name>", "what if: when would this model have stopped?")
    .option("--use <sensors>", "what if only these had steered?", parseSensors)
    .addOption(new Option("--stop <rule>", "what if this rule had stopped it?").choices(["predict", "paper"]))
    .option("--json", "print one JSON line a trial")
    .action(exitWith(async (place, options) => await (await import("../replay.ts")).replay(place, options))),
  command(
    "export",
    "Write a recorded trial as CSV, WAV and video, or a folder of them as a set to share and train on.",
    "deno task export fixtures/reached.mcap --out exported",
  )
    .argument(...PLACE)
    .option("--out <dir>", "where the files go (default: beside each recording)")
    .option("--replace", "replace files that are there")
    .option("--json", "print one JSON line a trial")
    .action(exitWith(async (place, options) => await (await import("../export.ts")).exportTrials(place, options))),
];
