import { createHash } from "node:crypto";
import { chmodSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { whenChanged } from "./cache.mjs";

/** All that a cached policy, or cached code, depends on. The first is a hash of the library's sources and package.json. */
const INPUTS = ["dist/.stamps/library", "dist/kernel.wasm", "package-lock.json", "scripts/build/hook.mjs"];

/** libsql's JavaScript goes into the bundle, so package.json pins the version of its binary. */
const bundleLibsql = {
  name: "libsql",
  setup(build) {
    build.onResolve({ filter: /^\.\/libsql\.js$/ }, () => ({ path: resolve("node_modules/libsql/index.js") }));
    build.onResolve({ filter: /^(@neon-rs\/load|detect-libc)$/ }, () => ({
      path: resolve("cli/hook/libsql-target.ts"),
    }));
  },
};

/** The program that a coding agent starts for each event, and the command, which starts that or dist/cli.js. */
export function buildHook() {
  return whenChanged("hook", INPUTS, async () => {
    const { build } = await import("esbuild");
    const hash = createHash("sha256");
    for (const file of INPUTS) hash.update(readFileSync(file));
    const define = { REMIT_BUILD: JSON.stringify(hash.digest("hex")) };
    const common = { bundle: true, format: "cjs", platform: "node", target: "node20", define };
    await build({
      ...common,
      entryPoints: { hook: "cli/hook/start.ts", remit: "cli/bin.ts" },
      outdir: "dist",
      outExtension: { ".js": ".cjs" },
      external: ["./hook-compile.js", "./cli.js"],
    });
    chmodSync("dist/remit.cjs", 0o755);
    await build({
      ...common,
      entryPoints: ["cli/hook/main.ts"],
      outfile: "dist/hook-program.js",
      banner: { js: "(function (require, __dirname, importCompiler) {" },
      footer: { js: "})" },
      minify: true,
      lineLimit: 120,
      plugins: [bundleLibsql],
    });
    for (const name of readdirSync("dist")) if (name.endsWith(".code")) rmSync(`dist/${name}`);
  });
}
