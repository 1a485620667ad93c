// What Remit knows about programs. Any other program is one `command` part, and writes and runs nothing that is seen.

import { Effect, Role } from "../../../assembly/layout/shell.js";

export interface Program {
  /** Separated by spaces, as are the names of options. */
  names: string;
  role: Role;
  effects?: number;
  options?: Record<string, number>;
}

const FLAG = 0;
const { Value, AttachedValue, Skip, NoSkip, Recursive, Elsewhere, Inert, Transparent, Interactive } = Effect;
const { Environment, Unreadable, Unsettles, Evaluates, HidesText, InPlace, WritesSources } = Effect;
const OUTPUT = Value | Effect.Output;
const HELP = { "--help --version": Inert };

/** An option that is missing here makes the command unreadable, since it might take the next word as its value. */
const WRAPPERS: Omit<Program, "role">[] = [
  {
    names: "timeout gtimeout",
    effects: Transparent | Skip,
    options: { "-s -k --signal --kill-after": Value, "-v -f -p --verbose --foreground --preserve-status": FLAG },
  },
  {
    names: "time",
    effects: Transparent | Environment,
    options: { "-f --format": Value, "-o --output": OUTPUT, "-p -v -a -l -q --portability --verbose --append": FLAG },
  },
  { names: "nice", effects: Transparent, options: { "-n --adjustment": Value, "-0 -1 -2 -3 -4 -5 -6 -7 -8 -9": FLAG } },
  { names: "nohup", effects: Transparent },
  {
    names: "sudo doas",
    effects: Environment,
    options: {
      "-u -g -p -C -r -t -T -U --user --group --prompt": Value,
      "-A -b -E -H -k -K -n -P -S --preserve-env --set-home --non-interactive --stdin": FLAG,
      "-D -R --chdir --chroot": Value | Elsewhere,
      "-s --shell": Interactive,
      "-i --login": Interactive | Elsewhere,
      "-l -v -V --list --validate": Inert,
    },
  },
  {
    names: "env",
    effects: Environment,
    options: {
      "-i -0 -v --ignore-environment --null": FLAG,
      "-u --unset": Value | Effect.Assigns,
      "-C --chdir": Value | Elsewhere,
    },
  },
  {
    names: "xargs",
    effects: Effect.AddsWords,
    options: {
      "-a -d -E -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars": Value,
      "-e -l --eof --max-lines": AttachedValue,
      "-I -J": Value | Effect.Placeholder,
      "-i --replace": AttachedValue | Effect.Placeholder,
      "-0 -o -p -r -t -x --null --no-run-if-empty --verbose --interactive --exit": FLAG,
    },
  },
  { names: "command", options: { "-p": FLAG, "-v -V": Inert } },
  { names: "exec", options: { "-c -l": FLAG, "-a": Value } },
  { names: "builtin busybox noglob nocorrect unbuffer" },
  { names: "setsid", options: { "-c -f -w --fork --wait": FLAG } },
  { names: "stdbuf", options: { "-i -o -e --input --output --error": Value } },
  { names: "ionice", options: { "-c -n": Value, "-t": FLAG, "-p": Inert } },
  { names: "caffeinate", options: { "-d -i -m -s -u": FLAG, "-t -w": Value } },
  { names: "strace ltrace", options: { "-c -f -t -T -r -v -y -q": FLAG, "-e -p -s": Value, "-o": OUTPUT } },
  { names: "taskset", effects: Skip, options: { "-c -a": FLAG, "-p": Inert } },
  { names: "flock", effects: Skip, options: { "-n -s -x -e -u -o": FLAG, "-w -E": Value } },
  { names: "chroot", effects: Skip | Elsewhere | Interactive },
];

const SHELL_OPTIONS = {
  ...HELP,
  "-c": Effect.Script | Transparent,
  "-e -u -x -v -l -i -f -n -m --login --noprofile --norc": FLAG,
  "-o": Value,
  "-O": Value | Unsettles,
};

const RUNNERS: Program[] = [
  ...WRAPPERS.map((wrapper) => ({ ...wrapper, role: Role.Wrapper, options: { ...HELP, ...wrapper.options } })),
  { names: "bash zsh", role: Role.Shell, options: SHELL_OPTIONS },
  { names: "sh dash ash ksh", role: Role.Shell, effects: Effect.Portable, options: SHELL_OPTIONS },
  { names: "eval", role: Role.Evaluator },
  {
    names: "watch",
    role: Role.Evaluator,
    effects: Effect.Portable,
    options: { "-n --interval": Value, "-d --differences": AttachedValue, "-b -c -e -g -p -t --color": FLAG },
  },
  { names: "trap", role: Role.Trap, effects: Effect.Defers, options: { "-l -p": Inert } },
  { names: "source .", role: Role.Source },
  // These run commands in a syntax of their own.
  { names: "su runuser fish csh tcsh parallel coproc repeat", role: Role.Plain, effects: Unreadable },
  {
    names: "find gfind",
    role: Role.Find,
    options: {
      "-exec -ok": Effect.Script,
      "-execdir -okdir": Effect.Script | Elsewhere,
      "-delete": InPlace,
      "-fprint -fprint0 -fprintf -fls": OUTPUT,
      "-name -iname -path -ipath -wholename -regex -iregex -lname -type -user -group -perm -size -printf": Value,
      "-newer -newermt -mtime -mmin -atime -amin -ctime -cmin -maxdepth -mindepth -inum -samefile": Value,
    },
  },
];

const COPY_OPTIONS = {
  "-t --target-directory": Value | Effect.Target,
  "-T --no-target-directory": NoSkip,
  "-S --suffix": Value,
};

/** With `Effect.Output`, an operand such as /dev/null is written into, rather than removed or replaced. */
const WRITERS: Program[] = [
  { names: "rm", role: Role.Writer, options: { "-r -R --recursive": Recursive } },
  { names: "rmdir unlink", role: Role.Writer },
  { names: "tee sponge", role: Role.Writer, effects: Effect.Output },
  { names: "touch", role: Role.Writer, options: { "-d -r -t --date --reference": Value } },
  { names: "mkdir mkfifo", role: Role.Writer, options: { "-m --mode": Value } },
  { names: "truncate", role: Role.Writer, options: { "-s -r --size --reference": Value } },
  { names: "shred", role: Role.Writer, options: { "-n -s --iterations --size": Value } },
  {
    names: "chmod chown chgrp",
    role: Role.Writer,
    effects: Skip,
    // `chmod -x FILE` gives its mode as if it were an option.
    options: { "-R --recursive": Recursive, "--reference": Value | NoSkip, "-r -w -x -X -s -t": NoSkip },
  },
  { names: "uniq", role: Role.Writer, effects: Skip | Effect.Output, options: { "-f -s -w": Value } },
  {
    names: "gzip gunzip bzip2 bunzip2 xz unxz",
    role: Role.Writer,
    options: { "-c -l -t --stdout --list --test": Inert, "-r --recursive": Recursive, "-S --suffix": Value },
  },
  {
    names: "sed gsed",
    role: Role.Editor,
    effects: Skip,
    options: { "-i -I --in-place": AttachedValue | InPlace, "-e -f --expression --file": Value | NoSkip },
  },
  {
    names: "perl ruby",
    role: Role.Editor,
    effects: Skip,
    options: { "-i": AttachedValue | InPlace, "-e -E": Value | NoSkip, "-I -M -m -F -r": AttachedValue },
  },
  { names: "cp", role: Role.Copier, options: { ...COPY_OPTIONS, "-r -R -a --recursive --archive": Recursive } },
  { names: "mv", role: Role.Copier, effects: WritesSources | Recursive, options: COPY_OPTIONS },
  { names: "ln link", role: Role.Copier, effects: Recursive, options: COPY_OPTIONS },
  {
    names: "install",
    role: Role.Copier,
    options: { ...COPY_OPTIONS, "-m -o -g --mode --owner --group": Value, "-d --directory": WritesSources },
  },
  {
    names: "rsync",
    role: Role.Copier,
    effects: Recursive,
    options: { "-e -f --rsh --filter --exclude --include": Value, "--remove-source-files": WritesSources },
  },
  { names: "dd", role: Role.Dump },
  { names: "sort", role: Role.Plain, options: { "-o --output": OUTPUT, "-k -t -S -T": Value } },
  { names: "tree", role: Role.Plain, options: { "-o": OUTPUT, "-I -P -L": Value } },
  { names: "git", role: Role.Plain, options: { "--output": OUTPUT } },
  {
    names: "curl",
    role: Role.Plain,
    options: {
      "-o -D -c --output --dump-header --cookie-jar": OUTPUT,
      "--cookie -b -d -H -X -u -A -F -w -e -x": Value,
    },
  },
  {
    names: "wget",
    role: Role.Plain,
    options: { "-O -o --output-document --output-file": OUTPUT, "-P --directory-prefix": OUTPUT | Recursive },
  },
];

const BUILTINS: Program[] = [
  { names: "cd", role: Role.ChangeFolder },
  { names: "pushd", role: Role.ChangeFolder, options: { "-n": Elsewhere } },
  { names: "popd", role: Role.ChangeFolder, effects: Elsewhere },
  { names: "exit", role: Role.Exit },
  { names: "export unset readonly", role: Role.Assigner, options: { "-p -f": Inert } },
  {
    names: "declare typeset local",
    role: Role.Assigner,
    options: { "-n": Unreadable, "-i": Evaluates, "-f -F": Inert },
  },
  {
    names: "read",
    role: Role.Assigner,
    effects: HidesText,
    options: { "-d -i -n -N -p -t -u": Value, "-a": Value | Effect.Assigns },
  },
  {
    names: "mapfile readarray",
    role: Role.Assigner,
    effects: HidesText,
    options: { "-d -n -O -s -u": Value, "-C": Unreadable },
  },
  { names: "printf", role: Role.Builtin, options: { "-v": Value | Effect.Assigns | HidesText } },
  { names: "let", role: Role.Assigner, effects: Evaluates },
  { names: "test [", role: Role.Plain, effects: Effect.WordOptions, options: { "-v": Evaluates } },
  { names: "[[", role: Role.Plain, effects: Effect.WordOptions, options: { "-v -eq -ne -lt -le -gt -ge": Evaluates } },
  { names: "shopt setopt unsetopt", role: Role.Builtin, effects: Unsettles },
  { names: "alias enable", role: Role.Builtin, effects: Effect.Renames },
  { names: "hash", role: Role.Builtin, options: { "-p": Effect.Renames } },
];

export const PROGRAMS: Program[] = [
  ...RUNNERS,
  ...WRITERS,
  ...BUILTINS,
  { names: "apply_patch", role: Role.PatchTool },
];

/** These change what wildcards, `~` or `cd` mean. */
export const UNSETTLING_VARIABLES = ["HOME", "CDPATH", "cdpath", "GLOBIGNORE", "BASHOPTS"];
