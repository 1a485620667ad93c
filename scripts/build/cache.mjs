import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const STAMPS = "dist/.stamps";

/**
 * Runs a build step, unless it last ran on the same inputs.
 * @param {string} name
 * @param {string[]} inputs files and folders
 * @param {() => unknown} step
 */
export async function whenChanged(name, inputs, step) {
  const hash = createHash("sha256");
  for (const file of inputs.flatMap(filesIn)) hash.update(file).update(readFileSync(file));
  const digest = hash.digest("hex");
  const stamp = join(STAMPS, name);
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === digest) return;
  await step();
  mkdirSync(STAMPS, { recursive: true });
  writeFileSync(stamp, digest);
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function filesIn(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesIn(join(path, name)));
}
