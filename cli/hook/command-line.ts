// The line that a host's settings hold. Its paths are relative where they can be, so that a team can share it.

import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { packageFile } from "../support/package-file.js";
import { CLAUDE_CODE, CODEX, CODING_AGENTS, type CodingAgent } from "./hosts.js";
import type { HookOptions, Setup } from "./setup.js";
import { shellWord } from "./shell-word.js";

const PROGRAM = "dist/hook.cjs";
const NAMES = CODING_AGENTS.map(({ name }) => name.split("-")[0]).join("|");
const REMIT_HOOK = new RegExp(String.raw`(?:dist/hook\.cjs['\\]*|\bremit(?:-policy)? hook) (?:${NAMES})\b`);

/** Hosts let a call run when its hook fails in any other way, and Codex also when it says nothing. */
const OR_BLOCK = "|| { echo Remit gave no decision, so the call is blocked. >&2; exit 2; }";

export function isRemitHook(command: unknown): boolean {
  return typeof command === "string" && REMIT_HOOK.test(command);
}

export function hookCommand(agent: CodingAgent, setup: Setup, options: HookOptions, event: string): string {
  const pathWord = (path: string): string => {
    const inside = relative(setup.root, path);
    const isOutside = inside.split(sep)[0] === ".." || isAbsolute(inside);
    return shellWord((isOutside ? path : `./${inside}`).replaceAll(sep, "/"));
  };
  const words = ["node", pathWord(programFor(setup.root)), agent.name, pathWord(setup.policy)];
  if (!agent.rootVariable) words.push("--root", ".");
  if (options.state) words.push("--state", pathWord(setup.state));
  if (options.deferUnlisted) words.push("--defer-unlisted");
  if (!setup.ask) words.push("--no-ask");
  const line = [...words, ...(event === agent.beforeEvent ? [OR_BLOCK] : [])].join(" ");

  // Claude Code runs a hook wherever its shell has gone, and Gemini CLI in the project's folder.
  if (agent === CLAUDE_CODE) return `cd "$CLAUDE_PROJECT_DIR" && ${line}`;
  if (agent !== CODEX) return line;
  // Codex may be started in a subfolder, and uses the login shell, which need not be a POSIX one.
  const script = `until [ -f ${agent.settingsFile} ] || [ . -ef .. ]; do cd -P .. || break; done; ${line}`;
  return `sh -c '${script.replaceAll("'", "'\\''")}'`;
}

/** By the project's own name for it, if it has one: a package manager may keep the real folder under a version. */
function programFor(root: string): string {
  const running = packageFile(PROGRAM);
  const installed = join(root, "node_modules/remit-policy", PROGRAM);
  return existsSync(installed) && realpathSync(installed) === realpathSync(running) ? installed : running;
}
