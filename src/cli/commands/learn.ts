import { type Command, Option } from "commander";
import { parseFilter, wholeNumber } from "../values.ts";
import { command, exitWith, seedOption } from "./shared.ts";

export const learnCommands: Command[] = [
  command(
    "train",
    "Fit a model. If it is interrupted, the same command resumes.",
    "deno task train --data my-pours --out my-model",
  )
    .addOption(
      new Option("--model <kind>", "ours, for any container, or the paper's, for one").choices(["psnn-r", "psnn-a"])
        .default("psnn-r"),
    )
    .addOption(new Option("--task <task>", "fill for psnn-r, weight for psnn-a").choices(["fill", "weight"]))
    .option("--data <dir>", "recordings with a pours.csv; of a split column, only train is used")
    .option("--only <column=value>", "keep the rows that match; may be repeated", parseFilter)
    .option("--noise <file...>", "recordings of other sounds, for psnn-r to learn to ignore")
    .option("--simulated <n>", "simulated pours for psnn-r (default: 2000)", wholeNumber("--simulated", 0, 20_000))
    .option("--steps <n>", "batches (default: 24000 for psnn-r, 600 for psnn-a)", wholeNumber("--steps", 1, 10_000_000))
    .addOption(seedOption("draws the first weights, the simulated pours and every batch"))
    .option("--out <dir>", "where the model goes (default: runs/KIND)")
    .option("--replace", "replace a model that is there, once the new one is finished")
    .addOption(new Option("--backend <name>", "default: tfjs-node if it has been built").choices(["wasm", "tfjs-node"]))
    .option("--json", "print progress as JSON lines")
    .action(exitWith(async (options) => await (await import("../train.ts")).train(options))),
  command(
    "native",
    "Build tfjs-node, which trains faster. Needs npm, micromamba and a C++ compiler.",
    "deno task native",
  )
    .action(async () => await (await import("../../training/native.ts")).installNativeTensorflow()),
];
