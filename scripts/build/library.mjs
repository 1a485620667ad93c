import { chmodSync, existsSync, readdirSync, rmSync } from "node:fs";
import { whenChanged } from "./cache.mjs";

const ENTRY_POINTS = {
  cli: "cli/main.ts",
  index: "runtime/index.ts",
  compiler: "compiler/index.ts",
  node: "runtime/node/index.ts",
};
const CHUNKS = "dist/chunks";
const INPUTS = ["assembly/layout", "cli", "compiler", "runtime", "worker", "package.json", "scripts/build/library.mjs"];

/** The command and the package's entry points for Node. What they share, and each command, is a chunk of its own. */
export function buildLibrary() {
  return whenChanged("library", INPUTS, async () => {
    const { build } = await import("esbuild");
    const { metafile } = await build({
      entryPoints: Object.fromEntries(Object.entries(ENTRY_POINTS).filter(([, source]) => existsSync(source))),
      outdir: "dist",
      chunkNames: "chunks/[name]-[hash]",
      bundle: true,
      splitting: true,
      format: "esm",
      platform: "node",
      target: "node20",
      packages: "external",
      metafile: true,
    });
    chmodSync("dist/cli.js", 0o755);
    for (const name of readdirSync(CHUNKS)) {
      if (!metafile.outputs[`${CHUNKS}/${name}`]) rmSync(`${CHUNKS}/${name}`);
    }
  });
}
