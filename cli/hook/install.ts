import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { claimState } from "../mcp-proxy/state-owner.js";
import { Failure, UsageError } from "../support/failure.js";
import { print } from "../support/output.js";
import { packageFile } from "../support/package-file.js";
import { openPolicy } from "../support/policy-file.js";
import { hookCommand } from "./command-line.js";
import { openState } from "./hook-guard.js";
import { CLAUDE_CODE, CODEX, type CodingAgent } from "./hosts.js";
import { disablingSetting, withHook } from "./settings-file.js";
import { type HookOptions, setupOf } from "./setup.js";

const DEFAULT_POLICY = "remit.yaml";

export interface InstallOptions extends HookOptions {
  reset?: boolean;
}

export async function install(agent: CodingAgent, path: string | undefined, options: InstallOptions): Promise<void> {
  if (process.platform === "win32" && agent !== CLAUDE_CODE) {
    throw new Failure(`on Windows, ${agent.title} runs hooks in a shell that Remit has no command for`, "use WSL");
  }
  const setup = setupOf(path ?? join(options.root ?? ".", DEFAULT_POLICY), options, ".");
  if (!statSync(setup.root).isDirectory()) throw new UsageError(`${setup.root} is not a folder`);
  const file = join(setup.root, agent.settingsFile);
  const saved = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const text = withHook(agent, saved, (event) => hookCommand(agent, setup, options, event));
  for (const name of [agent.settingsFile, ...agent.otherSettingsFiles.filter((name) => name.endsWith(".json"))]) {
    const other = join(setup.root, name);
    const setting = existsSync(other) && disablingSetting(readFileSync(other, "utf8"));
    if (setting) throw new Failure(`\`${setting}\` in ${name} switches the hook off`, "remove it, and install again");
  }

  const shownPolicy = relative(".", setup.policy);
  if (path === undefined && !existsSync(setup.policy)) {
    copyFileSync(packageFile("policies/coding-agent.yaml"), setup.policy);
    print(`Wrote ${shownPolicy}, the policy for coding agents.`);
  }
  // A hook that could not start would block every call, so its faults are found now.
  const { policy } = await openPolicy(path ?? shownPolicy);
  claimState(setup.state, setup.policy, options.reset ?? false);
  await (await openState(setup, policy, options.reset)).close();

  const isChanged = !saved.equals(Buffer.from(text));
  if (isChanged) replaceFile(file, text);
  print(`${isChanged ? "Installed the hook" : "The hook is already"} in ${relative(".", file)}.`);
  print(
    agent === CODEX
      ? `Codex skips it until you trust it: start Codex here, and run /hooks. Then ${shownPolicy} judges its calls.`
      : `From its next start in this folder, once you trust the folder, ${shownPolicy} judges ${agent.title}'s calls.`,
  );
}

/** All at once, through any link, and with the permissions that it had. */
function replaceFile(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  const old = statSync(path, { throwIfNoEntry: false });
  const target = old ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}`;
  writeFileSync(draft, text, { mode: old?.mode, flush: true });
  renameSync(draft, target);
}
