import { existsSync } from "node:fs";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { basename, dirname } from "node:path";
import type { Command } from "commander";
import { errorColors } from "../support/color.js";
import { examples } from "../support/examples.js";
import { Failure, UsageError } from "../support/failure.js";
import { print } from "../support/output.js";
import { packageFile } from "../support/package-file.js";
import { openPolicy } from "../support/policy-file.js";
import { counted, printable } from "../support/text.js";
import { addToolSourceOptions, namesToolSource, readOffer, type ToolSourceOptions } from "../support/tool-source.js";

const YAML_ENDING = /\.ya?ml$/i;

export function define(command: Command): void {
  addToolSourceOptions(command, "draft the policy from")
    .argument("[file]", "where to write the policy", "policy.yaml")
    .option("--force", "replace files that already exist")
    .addHelpText(
      "after",
      examples(
        "remit init",
        'remit init --mcp "node server.js"',
        "remit init shop.yaml --openapi shop.json --only '*Order*'",
      ),
    )
    .action(init);
}

async function init(path: string, options: ToolSourceOptions & { force?: boolean }): Promise<void> {
  if (!YAML_ENDING.test(path)) throw new UsageError(`${path} is not the name of a YAML file`, "end it with .yaml");
  const starter = namesToolSource(options) ? undefined : await starterFiles(path);
  const existing = [...(starter?.keys() ?? [path])].find((file) => existsSync(file));
  if (existing && !options.force) {
    throw new UsageError(`${existing} already exists`, "name another file, or add --force to replace it");
  }
  if (!starter) return writeDraft(path, options);
  await mkdir(dirname(path), { recursive: true });
  for (const [file, text] of starter) await writeFile(file, text);
  print(`Wrote ${[...starter.keys()].join(" and ")}.`);
  print(`Next: edit the rules, then run \`remit check ${path}\` and \`remit test\`.`);
}

async function writeDraft(path: string, options: ToolSourceOptions): Promise<void> {
  const { draftPolicy } = await import("../../compiler/draft/index.js");
  const offer = await readOffer(options);
  for (const { name, reason } of offer.omitted) {
    console.error(`${errorColors.yellow("warning")}: ${printable(`left out ${name}, since ${reason}`)}`);
  }
  if (offer.tools.length === 0) {
    throw new Failure("there are no tools to draft", options.only && "check the patterns after --only");
  }
  const { text, reads } = draftPolicy(offer);
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, text);
  // Should the draft pass one of the compiler's limits, its author hears so now, with the place.
  await openPolicy(path);
  const writes = offer.tools.length - reads;
  print(`Wrote ${path}: ${counted(reads, "read")} allowed, ${counted(writes, "write")} escalated.`);
  print("Next: check the class of each read, since reads run unattended. The top of the file says what else to do.");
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
