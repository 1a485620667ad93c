import { build } from "esbuild";

/** The package's entry points for Node. */
export async function buildLibrary() {
  await build({
    entryPoints: { index: "runtime/index.ts" },
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    packages: "external",
  });
}
