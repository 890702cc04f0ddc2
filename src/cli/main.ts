/** The `psnn` program. */
import { Command, CommanderError } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { InputError } from "../errors.ts";
import { dashboardCommands } from "./commands/dashboard.ts";
import { learnCommands } from "./commands/learn.ts";
import { listenCommands } from "./commands/listen.ts";
import { pourCommands } from "./commands/pour.ts";
import { rigCommands } from "./commands/rig.ts";
import { trialCommands } from "./commands/trials.ts";

const program = new Command("psnn")
  .description("Pour by ear: estimate how full a container is from its sound, and stop a pour on target.")
  .version(manifest.version)
  .configureOutput({ outputError: (text, write) => write(`${text.trim().replaceAll("\n", " ")} (see --help)\n`) })
  .exitOverride();

for (
  const command of [
    ...pourCommands,
    ...listenCommands,
    ...trialCommands,
    ...dashboardCommands,
    ...rigCommands,
    ...learnCommands,
  ]
) {
  program.addCommand(command.copyInheritedSettings(program));
}

try {
  await program.parseAsync(Deno.args, { from: "user" });
} catch (error) {
  if (error instanceof InputError) console.error(`error: ${error.message}`);
  else if (!(error instanceof CommanderError)) throw error;
  Deno.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
}
