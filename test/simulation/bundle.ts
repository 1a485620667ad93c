// Builds the simulation together with the guard's source, which can be altered on the way. Bundled code also runs
// faster than modules that the test runner has transformed.

import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import { compileFunction } from "node:vm";
import { build } from "esbuild";
import { prebuiltKernel } from "../../compiler/kernel.js";
import { policyFrom } from "../support/policy.js";
import { POLICY_NAMES, policySource } from "./policies.js";

const images = Object.fromEntries(POLICY_NAMES.map((name) => [name, policyFrom(policySource(name)).image()]));
const pathOf = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));

/** Gives a function from a seed to what its schedule found. A bug replaces `from` by `to` in a file of the guard. */
export async function buildSimulator(bug?: { edit: [file: string, from: string | RegExp, to: string] }) {
  const [file, from, to] = bug?.edit ?? [];
  let isPlanted = false;
  const plant = async ({ path }) => {
    if (!bug || path !== pathOf(`../../runtime/guard/${file}`)) return undefined;
    const source = await readFile(path, "utf8");
    const contents = source.replace(from, to);
    isPlanted = contents !== source;
    return { contents, loader: "ts" };
  };
  const { outputFiles } = await build({
    ...{ entryPoints: [pathOf("schedule.ts")], bundle: true, write: false },
    ...{ format: "cjs", platform: "node", packages: "external", logLevel: "silent" },
    define: { "import.meta.url": JSON.stringify(import.meta.url) },
    plugins: [{ name: "plant a bug", setup: (plugin) => plugin.onLoad({ filter: RegExp(file ?? "^$") }, plant) }],
  });
  if (bug && !isPlanted) throw new Error(`${file} no longer holds ${from}. Update test/simulation/bugs.ts.`);
  const module = { exports: {} };
  compileFunction(outputFiles[0].text, ["module", "require"])(module, createRequire(import.meta.url));
  return module.exports.simulator(prebuiltKernel(), images);
}
