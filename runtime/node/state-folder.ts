import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { randomHex } from "./platform.js";

export const DATABASE_FILE = "guard.sqlite";
const SECRET_FILE = "guard.secret";

/** Makes the folder on first use, for its owner alone, and gives the signing secret. */
export function openStateFolder(folder: string): string {
  const path = join(folder, SECRET_FILE);
  try {
    return readFileSync(path, "utf8").trim();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  }
  // Only a folder that is made here is the guard's to hide from Git.
  if (mkdirSync(folder, { recursive: true, mode: 0o700 })) writeFileSync(join(folder, ".gitignore"), "*\n");
  writeFileSync(join(folder, DATABASE_FILE), "", { flag: "a", mode: 0o600 });
  // Linking a finished file lets only one of several processes make the secret, and none read half of it.
  const draft = `${path}.${randomHex(12)}`;
  writeFileSync(draft, `${randomHex(64)}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    rmSync(draft);
  }
  return readFileSync(path, "utf8").trim();
}
