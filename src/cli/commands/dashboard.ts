import type { Command } from "commander";

export const dashboardCommands: Command[] = [];
