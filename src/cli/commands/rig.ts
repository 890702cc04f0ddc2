import type { Command } from "commander";

export const rigCommands: Command[] = [];
