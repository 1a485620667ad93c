// The shell's own commands that assign variables, change folder, or change what the rest of the line means.

import { Effect, Role } from "../../../assembly/layout/shell.js";
import { type Program, VALUE } from "./program.js";

export const BUILTINS: Program[] = [
  { names: "cd", role: Role.ChangeFolder },
  { names: "pushd", role: Role.ChangeFolder, options: { "-n": Effect.Elsewhere } },
  { names: "popd", role: Role.ChangeFolder, effects: Effect.Elsewhere },
  { names: "exit", role: Role.Exit },
  { names: "export unset readonly", role: Role.Assigner, options: { "-p -f": Effect.Inert } },
  {
    names: "declare typeset local",
    role: Role.Assigner,
    options: { "-n": Effect.Unreadable, "-i": Effect.Evaluates, "-f -F": Effect.Inert },
  },
  {
    names: "read",
    role: Role.Assigner,
    effects: Effect.HidesText,
    options: { "-d -i -n -N -p -t -u": VALUE, "-a": VALUE | Effect.Assigns },
  },
  {
    names: "mapfile readarray",
    role: Role.Assigner,
    effects: Effect.HidesText,
    options: { "-d -n -O -s -u": VALUE, "-C": Effect.Unreadable },
  },
  { names: "printf", role: Role.Builtin, options: { "-v": VALUE | Effect.Assigns | Effect.HidesText } },
  { names: "let", role: Role.Assigner, effects: Effect.Evaluates },
  { names: "test [", role: Role.Plain, effects: Effect.WordOptions, options: { "-v": Effect.Evaluates } },
  {
    names: "[[",
    role: Role.Plain,
    effects: Effect.WordOptions,
    options: { "-v -eq -ne -lt -le -gt -ge": Effect.Evaluates },
  },
  { names: "shopt setopt unsetopt", role: Role.Builtin, effects: Effect.Unsettles },
  { names: "alias enable", role: Role.Builtin, effects: Effect.Renames },
  { names: "hash", role: Role.Builtin, options: { "-p": Effect.Renames } },
];

/** These change what wildcards, `~` or `cd` mean. */
export const UNSETTLING_VARIABLES = ["HOME", "CDPATH", "cdpath", "GLOBIGNORE", "BASHOPTS"];
