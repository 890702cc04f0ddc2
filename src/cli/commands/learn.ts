import { type Command, InvalidArgumentError, Option } from "commander";
import { METHOD_NAMES, TASKS, WINDOWS_S } from "../../../models/kinds.ts";
import { parseFilter, parseSensors, wholeNumber } from "../values.ts";
import { command, exitWith, modelOption, seedOption, SIZES_HELP } from "./shared.ts";

const DATA_HELP = "recorded trials, or media files with a pours.csv or weight logs";

const dataOption = (): Option => new Option("--data <dir>", DATA_HELP);
const onlyOption = (): Option =>
  new Option("--only <label=value>", "keep the pours that match, or any of a,b,c; may be repeated").argParser(
    parseFilter,
  );
const backendOption = (): Option =>
  new Option("--backend <name>", "default: tfjs-node if it loads").choices(["wasm", "tfjs-node"]);
const epochsOption = (): Option =>
  new Option("--epochs <n>", "the most; the best on the validation pours is kept (default: 40)")
    .argParser(wholeNumber("--epochs", 1, 100_000));

const leadInOption = (): Option =>
  new Option("--lead-in <seconds>", "how much before the flow a paper model learns from (default: 10)")
    .argParser(wholeNumber("--lead-in", 1, 10));

function parseRates(text: string): number[] {
  const rates = text.split(",").map(Number);
  if (rates.every((rate) => rate > 0 && rate <= 1)) return rates;
  throw new InvalidArgumentError("Give numbers above 0 and up to 1, like 0.001,0.003.");
}

const ratesOption = (): Option =>
  new Option("--rates <list>", "a network's learning rates to choose among (default: 0.003,0.001)").argParser(
    parseRates,
  );

function parseWindow(text: string): number {
  const windowS = WINDOWS_S.find((known) => known === parseFloat(text));
  if (windowS) return windowS;
  throw new InvalidArgumentError(`Use ${WINDOWS_S.join(", ")}.`);
}

function parseMethods(text: string): string[] {
  const names = text.split(",").map((name) => name.trim());
  if (names.every((name) => name === "psnn-r" || METHOD_NAMES.some((known) => known === name))) return names;
  throw new InvalidArgumentError(`Use any of psnn-r,${METHOD_NAMES.join(",")}.`);
}

export const learnCommands: Command[] = [
  command(
    "collect",
    "Record a series of pours to train on, steered and labelled by the scale. The same command resumes.",
    "deno task collect --container metal-cup --pours 20 --out my-pours",
  )
    .option("--out <dir>", "where the pours go", "pours")
    .option("--pours <n>", "how many the series is to have", wholeNumber("--pours", 1, 100_000), 20)
    .option("--container <container>", `a name from the rig file or the simulator, or ${SIZES_HELP}`)
    .option("--name <name>", "what to call the container")
    .option("--content <content>", "water (the default), milk, soda, rice, or one from the rig file")
    .option("--overflow", "pour to the rim, and label the last stretch Full")
    .option("--rig <file>", "real devices: a rig file, or hand for a person and the default microphone")
    .addOption(new Option("--pourer <who>", "who pours in the simulator").choices(["robot", "hand"]).conflicts("rig"))
    .option("--no-scale", "pour steadily by hand from empty to full, and label by a straight line")
    .option("--microphone <name>", "what to call the microphone")
    .option("--label <label=value>", "anything else for --only to pick by; may be repeated", parseFilter)
    .option("--yes", "on a real rig, ask nothing and wait for nobody")
    .option("--drop <file...>", "only set these pours aside; the series then has room for others")
    .addOption(seedOption("draws the first simulated pour"))
    .option("--json", "print one JSON line a pour")
    .action(exitWith(async (options) => await (await import("../collect.ts")).collect(options))),
  command(
    "train",
    "Fit a model. If it is interrupted, the same command resumes.",
    "deno task train --model psnn-a --data my-pours --only container=blue-mug --out my-model",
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
    .option("--steps <n>", "batches (psnn-r: 20000, or 300 with --from)", wholeNumber("--steps", 1, 10_000_000))
    .option("--window <seconds>", `how far back a paper model hears: ${WINDOWS_S.join(", ")}`, parseWindow)
    .option("--no-normalise", "leave a paper model's inputs as they are")
    .addOption(
      new Option("--silence <in|out>", "windows with no flow (default: in for weight and overflow, else out)")
        .choices(["in", "out"]),
    )
    .option("--from <model>", "adapt this psnn-r to your own container")
    .option("--noise <file...>", "recordings of other sounds, for psnn-r to learn to ignore")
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
    .action(exitWith(async (options) => await (await import("../train.ts")).train(options))),
  command(
    "evaluate",
    "Score a model on pours that it has not learned from, and write a report.",
    "deno task evaluate --model my-model --data my-pours --only container=blue-mug",
  )
    .addOption(modelOption())
    .addOption(dataOption().makeOptionMandatory())
    .addOption(onlyOption())
    .option("--split <name>", "a value of the split column; the model's own train, validation or test; or all")
    .option("--use <sensors>", "what psnn-r reads: mic (the default), or mic,camera", parseSensors)
    .option("--by <label>", "give psnn-r's fill for each value of a label too", (text) => text.trim().toLowerCase())
    .option("--out <file>", "where the HTML report goes (default: runs/MODEL.html)")
    .option("--with <dir>", "fill the report's other cells from what reproduce wrote there")
    .option("--json", "print the scores as one JSON line")
    .action(exitWith(async (options) => await (await import("../evaluate.ts")).evaluate(options))),
  command(
    "reproduce",
    "Train and score every method on every container, content and pourer. The same command resumes.",
    "deno task reproduce --data my-pours --folds 5",
  )
    .addOption(dataOption().makeOptionMandatory())
    .addOption(onlyOption())
    .option("--out <dir>", "where the models, results and report go", "runs/reproduce")
    .option("--folds <k>", "test on every pour, by training k times", wholeNumber("--folds", 2, 100))
    .option("--methods <list>", "only these (default: all)", parseMethods)
    .option("--no-ablations", "leave the ablations out")
    .addOption(epochsOption())
    .addOption(ratesOption())
    .addOption(leadInOption())
    .option("--estimate", "only say how long it would take")
    .addOption(seedOption("draws the splits, the first weights and every batch"))
    .addOption(backendOption())
    .option("--json", "print one JSON line a result")
    .action(exitWith(async (options) => await (await import("../reproduce.ts")).reproduce(options))),
  command(
    "native",
    "Build tfjs-node, which trains faster. Needs npm, micromamba and a C++ compiler.",
    "deno task native",
  )
    .action(async () => await (await import("../../training/native.ts")).installNativeTensorflow()),
];
