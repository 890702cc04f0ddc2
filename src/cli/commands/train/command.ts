import { type Command, InvalidArgumentError, Option } from "commander";
import { METHOD_NAMES, TASKS, WINDOWS_S } from "../../../../models/kinds.ts";
import {
  backendOption,
  dataOption,
  epochsOption,
  leadInOption,
  onlyOption,
  ratesOption,
} from "../../learning_options.ts";
import { command, exitWith, seedOption, wholeNumber } from "../../options.ts";

function parseWindow(text: string): number {
  const windowS = WINDOWS_S.find((known) => known === parseFloat(text));
  if (windowS) return windowS;
  throw new InvalidArgumentError(`Use ${WINDOWS_S.join(", ")}.`);
}

export const trainCommand: Command = command(
  "train",
  "Fit a model. If it is interrupted, the same command resumes.",
  "train --model psnn-a --data my-pours --only container=blue-mug --out my-model",
)
  .addOption(
    new Option("--model <kind>", "psnn-r, for any container, or one of the paper's, for one")
      .choices(["psnn-r", ...METHOD_NAMES]).default("psnn-r"),
  )
  .addOption(new Option("--task <task>", "default: fill for psnn-r, else weight").choices(["fill", ...TASKS]))
  .addOption(dataOption())
  .addOption(onlyOption())
  .option("--pours <n>", "learn from only this many of them", wholeNumber("--pours", 1, 1_000_000))
  .addOption(epochsOption())
  .addOption(ratesOption())
  .addOption(leadInOption())
  .option("--steps <n>", "batches (psnn-r: 16000, or 300 with --from)", wholeNumber("--steps", 1, 10_000_000))
  .option("--window <seconds>", `how far back a paper model hears: ${WINDOWS_S.join(", ")}`, parseWindow)
  .option("--no-normalise", "leave a paper model's inputs as they are")
  .addOption(
    new Option("--silence <in|out>", "windows with no flow (default: in for weight and overflow, else out)")
      .choices(["in", "out"]),
  )
  .option("--from <model>", "adapt this psnn-r to your own container")
  .option("--noise <file...>", "recordings of other sounds, for psnn-r to learn to ignore")
  .option("--unmeasured <dir>", "pours of unknown level, for psnn-r to learn what a pour sounds like")
  .option(
    "--simulated <n>",
    "simulated pours of each kind for psnn-r (3000, or 0 with --from)",
    wholeNumber("--simulated", 0, 20_000),
  )
  .addOption(seedOption("draws the split, the first weights, the simulated pours and every batch"))
  .option("--out <dir>", "where the model goes (default: runs/KIND)")
  .option("--replace", "replace a model that is there, once the new one is finished")
  .addOption(backendOption())
  .option("--json", "print progress as JSON lines")
  .action(exitWith(async (options) => await (await import("./run.ts")).train(options)));
