import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import type { Command } from "commander";
import { UsageError } from "../support/failure.js";
import { print } from "../support/output.js";
import { packageFile } from "../support/package-file.js";

const YAML_ENDING = /\.ya?ml$/i;

export function define(command: Command): void {
  command
    .argument("[file]", "where to write the policy", "policy.yaml")
    .option("--force", "replace files that already exist")
    .action(init);
}

async function init(path: string, options: { force?: boolean }): Promise<void> {
  if (!YAML_ENDING.test(path)) throw new UsageError(`${path} is not the name of a YAML file`, "end it with .yaml");
  const files = await starterFiles(path);
  const existing = [...files.keys()].find((file) => existsSync(file));
  if (existing && !options.force) {
    throw new UsageError(`${existing} already exists`, "name another file, or add --force to replace it");
  }
  await mkdir(dirname(path), { recursive: true });
  for (const [file, text] of files) await writeFile(file, text);
  print(`Wrote ${[...files.keys()].join(" and ")}.`);
  print(`Next: edit the rules, then run \`remit check ${path}\` and \`remit test\`.`);
}

/** The text of the starter policy and of its tests, by where each is to be written. */
async function starterFiles(path: string): Promise<Map<string, string>> {
  const policy = await readFile(packageFile("policies/starter.yaml"), "utf8");
  const tests = await readFile(packageFile("policies/starter.test.yaml"), "utf8");
  return new Map([
    [path, policy],
    [
      path.replace(YAML_ENDING, ".test.yaml"),
      tests.replace("./starter.yaml", () => JSON.stringify(`./${basename(path)}`)),
    ],
  ]);
}
