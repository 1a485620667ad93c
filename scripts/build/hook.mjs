import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { whenChanged } from "./cache.mjs";

/** All that a cached policy depends on. The first is a hash of the library's sources and of package.json. */
const BUILD_INPUTS = ["dist/.stamps/library", "dist/kernel.wasm", "package-lock.json"];

/** The program that a coding agent starts for each event. */
export function buildHook() {
  return whenChanged("hook", [...BUILD_INPUTS, "scripts/build/hook.mjs"], async () => {
    const { build } = await import("esbuild");
    const hash = createHash("sha256");
    for (const file of BUILD_INPUTS) hash.update(readFileSync(file));
    await build({
      entryPoints: { hook: "cli/hook/main.ts" },
      outdir: "dist",
      outExtension: { ".js": ".cjs" },
      bundle: true,
      format: "cjs",
      platform: "node",
      target: "node20",
      external: ["./hook-compile.js"],
      define: { REMIT_BUILD: JSON.stringify(hash.digest("hex")), "import.meta.url": "__filename" },
    });
  });
}
