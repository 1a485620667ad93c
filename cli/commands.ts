import type { Command } from "commander";

interface CommandEntry {
  summary: string;
  /** The command's file, whose `define` adds its arguments, its options and its action. */
  load(): Promise<{ define(command: Command): void }>;
}

/** Every command, under its heading in `remit --help`. */
export const COMMAND_GROUPS: Record<string, Record<string, CommandEntry>> = {
  "Write a policy": {
    init: { summary: "write a starter policy and its tests", load: () => import("./commands/init.js") },
  },

  "Guard tools": {},

  "Operate a gateway or a local guard": {},
};
