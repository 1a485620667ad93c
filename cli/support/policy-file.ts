// The POLICY argument of any command. The compiler is loaded only for YAML.

import { readFileSync, statSync } from "node:fs";
import { prebuiltKernel } from "../../compiler/kernel.js";
import type { CheckedPolicy } from "../../compiler/model.js";
import { isModulePath } from "../../compiler/source.js";
import { loadModule } from "../../runtime/load.js";
import type { Policy } from "../../runtime/policy.js";
import { Failure, UsageError } from "./failure.js";

export const POLICY_HELP = "a YAML policy, or a compiled .wasm module";

export interface OpenedPolicy {
  policy: Policy;
  /** What the policy runs on. */
  module: WebAssembly.Module;
  /** A compiled module has none. */
  checked?: CheckedPolicy;
}

/** A policy that is ready to decide. */
export async function openPolicy(path: string): Promise<OpenedPolicy> {
  return isModulePath(path) ? openModule(path) : openChecked(await readYamlPolicy(path));
}

export async function openChecked(checked: CheckedPolicy): Promise<OpenedPolicy> {
  const { loadPolicy } = await import("../../compiler/index.js");
  return { policy: await loadPolicy(checked), module: prebuiltKernel(), checked };
}

/** For a command that needs the policy as it was written. */
export async function readYamlPolicy(path: string): Promise<CheckedPolicy> {
  requireFile(path);
  if (isModulePath(path)) throw new UsageError(`${path} is a compiled module`, "name the YAML that it was built from");
  if (/\.test\.ya?ml$/i.test(path)) throw new UsageError(`${path} holds tests, not a policy`, "`remit test` runs them");
  const { readPolicy } = await import("../../compiler/check/index.js");
  return readPolicy(path);
}

async function openModule(path: string): Promise<OpenedPolicy> {
  requireFile(path);
  const wasm = readFileSync(path);
  try {
    const module = await WebAssembly.compile(wasm);
    return { policy: loadModule(module), module };
  } catch (error) {
    const isBroken = error instanceof WebAssembly.CompileError;
    const cause = isBroken ? "This module is damaged, or is not WebAssembly." : (error as Error).message;
    throw new Failure(`cannot load ${path}. ${cause}`, "build it again with `remit compile`");
  }
}

function requireFile(path: string): void {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new UsageError(`there is no file ${path}`, "`remit init` writes a starter policy");
  if (found.isDirectory()) throw new UsageError(`${path} is a folder, not a policy file`);
}
