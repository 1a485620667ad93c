// What a hook loads only when its cache will not do.

import { dirname, resolve } from "node:path";
import { loadPolicy } from "../../compiler/index.js";
import { packageFile } from "../support/package-file.js";
import { openPolicy } from "../support/policy-file.js";
import { ownFilesPolicy } from "./own-files.js";
import type { Setup } from "./setup.js";

export interface Compiled {
  /** Every file that was read, and for YAML the text that was compiled. */
  files: { path: string; text?: string }[];
  policy: Uint8Array;
  ownFiles: Uint8Array;
}

export async function compileForHook(setup: Setup): Promise<Compiled> {
  const { policy, checked } = await openPolicy(setup.policy);
  const files = checked?.files.map(({ name, text }) => ({ path: resolve(name), text })) ?? [{ path: setup.policy }];
  const paths = files.map(({ path }) => path);
  const text = ownFilesPolicy(setup, paths, dirname(packageFile("dist/hook.cjs")));
  const ownFiles = await loadPolicy({ name: "the hook's own files", text });
  return { files, policy: policy.image(), ownFiles: ownFiles.image() };
}
