// The compiler as a pipeline: YAML → checked policy → proofs → image → AssemblyScript → WASM.

import { readFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { load, loadModule } from "../runtime/load.js";
import type { Policy } from "../runtime/policy.js";
import { readPolicy } from "./check/index.js";
import { buildImage } from "./image/build.js";
import { prebuiltKernel } from "./kernel.js";
import type { CheckedPolicy } from "./model.js";
import { assemble, moduleSource } from "./module.js";
import { isModulePath, type SourceFile } from "./source.js";

export { type Diagnostic, PolicyError } from "./diagnostic.js";

/** A file's path or URL, or text with a name for messages. */
export type PolicySource = string | URL | SourceFile | CheckedPolicy;

export interface Compiled {
  /** The standalone module. */
  wasm: Uint8Array;
  /** The AssemblyScript that it was built from. */
  source: string;
  /** The decision tables alone, which any Remit module can load. */
  image: Uint8Array;
}

/** Rejects with a `PolicyError` that holds every mistake in the policy. */
export async function compile(policy: PolicySource): Promise<Compiled> {
  const checked = await check(policy);
  const image = buildImage(checked);
  const source = moduleSource(image, checked.info.hash);
  return { wasm: await assemble(source), source, image };
}

/** A policy that is ready to decide, from YAML or from a `.wasm` file. It does not run `asc`, so it is quick. */
export async function loadPolicy(policy: PolicySource): Promise<Policy> {
  if (policy instanceof URL) return loadPolicy(fileURLToPath(policy));
  if (typeof policy === "string" && isModulePath(policy)) return load(await readFile(policy));
  return loadModule(prebuiltKernel(), buildImage(await check(policy)));
}

/** No policy is built unless its promises are proved. One that makes none does not even load the prover. */
async function check(policy: PolicySource): Promise<CheckedPolicy> {
  if (policy instanceof URL) return check(fileURLToPath(policy));
  const checked = typeof policy === "object" && "info" in policy ? policy : readPolicy(policy);
  if (checked.promises.length > 0) (await import("./analysis/promises.js")).requireProofs(checked);
  return checked;
}
