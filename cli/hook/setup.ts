import { join, resolve } from "node:path";

const DEFAULT_STATE = ".remit";

/** As the command line gives them. */
export interface HookOptions {
  root?: string;
  state?: string;
  /** Leave tools that the policy does not mention to the host's own permissions. */
  deferUnlisted?: boolean;
}

/** Every path is absolute. */
export interface Setup {
  policy: string;
  root: string;
  state: string;
  deferUnlisted: boolean;
}

export function setupOf(policy: string, options: HookOptions, defaultRoot: string): Setup {
  const root = resolve(options.root ?? defaultRoot);
  const state = resolve(options.state ?? join(root, DEFAULT_STATE));
  return { policy: resolve(policy), root, state, deferUnlisted: options.deferUnlisted ?? false };
}
