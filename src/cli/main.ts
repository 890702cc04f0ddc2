/** The `psnn` program. Each command's code is loaded only when it runs, so that none pays for another's start-up. */
import { Command, CommanderError, Option } from "commander";
import { InputError } from "../errors.ts";
import {
  orRandom,
  parseContainer,
  parseContent,
  parseFilter,
  parseSensors,
  parseTarget,
  wholeNumber,
} from "./values.ts";

const program = new Command("psnn")
  .description("Pour by ear: estimate how full a container is from its sound, and stop a pour on target.")
  .configureOutput({ outputError: (text, write) => write(`${text.trim().replaceAll("\n", " ")} (see --help)\n`) })
  .exitOverride();

function command(name: string, description: string, example: string): Command {
  return program.command(name).description(description).addHelpText("after", `\nExample:\n  ${example}`);
}

const seedOption = (meaning: string): Option =>
  new Option("--seed <n>", meaning).argParser(wholeNumber("--seed", 0, 2 ** 32)).default(1);
const modelOption = (): Option =>
  new Option("--model <name>", "a shipped model, or a folder made by train").default("psnn-r");
const SIZES_HELP = "inner sizes in mm (top=75,bottom=50,height=100)";

command("pour", "Pour to a target on the simulated rig.", "deno task pour --to 60% --container glass-bottle --use mic")
  .addOption(
    new Option("--to <target>", "an amount to add (150g, 5oz, 200ml), a final level (80%), or full")
      .argParser(parseTarget).default(parseTarget("150g"), "150g"),
  )
  .addOption(
    new Option(
      "--container <container>",
      `plastic-bottle, metal-cup, glass-bottle, measuring-cup, square-bowl, plastic-cup, random, or ${SIZES_HELP}`,
    ).argParser(orRandom(parseContainer)).default(parseContainer("plastic-cup"), "plastic-cup"),
  )
  .option("--content <content>", "water, milk, soda, rice or random", orRandom(parseContent), "water")
  .option(
    "--use <sensors>",
    "those of mic,camera,scale that may steer (default: all, or a paper model's own)",
    parseSensors,
  )
  .addOption(modelOption())
  .addOption(
    new Option("--stop <rule>", "predict what is still to land, or stop as the paper does").choices([
      "predict",
      "paper",
    ]).default("predict"),
  )
  .option("--trials <n>", "how many pours, with consecutive seeds", wholeNumber("--trials", 1, 1_000_000), 1)
  .addOption(seedOption("draws the first trial's source, lags, room and noise"))
  .addOption(
    new Option("--pace <pace>", "real time or flat out (default: real for one trial without --json)").choices([
      "real",
      "fast",
    ]),
  )
  .option("--json", "print one JSON line a trial")
  .action(async (options) => void (Deno.exitCode = await (await import("./pour.ts")).pour(options)));

command(
  "listen",
  "Estimate the fill, every 0.2 s, from the sound of recorded pours.",
  "deno task listen pour.mp4 --to 75%",
)
  .argument("<file...>", "audio or video files, of one container each")
  .option("--container <container>", `${SIZES_HELP}, if known`, parseContainer)
  .option("--content <content>", "water, milk, soda or rice, for a target in grams", parseContent, "water")
  .option("--to <target>", "mark where a pour would stop: 80%, full or, with --container, 150g", parseTarget)
  .addOption(modelOption())
  .option("--json", "print one JSON line a window")
  .action(async (files, options) => void (Deno.exitCode = await (await import("./listen.ts")).listen(files, options)));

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
  .action(async (options) => void (Deno.exitCode = await (await import("./train.ts")).train(options)));

command("native", "Build tfjs-node, which trains faster. Needs npm, micromamba and a C++ compiler.", "deno task native")
  .action(async () => await (await import("../training/native.ts")).installNativeTensorflow());

try {
  await program.parseAsync(Deno.args, { from: "user" });
} catch (error) {
  if (error instanceof InputError) console.error(`error: ${error.message}`);
  else if (!(error instanceof CommanderError)) throw error;
  Deno.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
