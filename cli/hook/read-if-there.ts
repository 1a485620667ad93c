import { readFileSync } from "node:fs";

/** For a file that the hook can do without. */
export function readIfThere(path: string): Buffer | undefined {
  try {
    return readFileSync(path);
  } catch {
    return undefined;
  }
}
