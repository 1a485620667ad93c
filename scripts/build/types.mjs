import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { whenChanged } from "./cache.mjs";

const CONFIG = "scripts/build/tsconfig.json";

/** Type declarations for the package's entry points. Checking them is the job of `npm run typecheck`. */
export function buildTypes() {
  return whenChanged("types", ["compiler", "runtime", "worker", CONFIG], () => {
    rmSync("dist/types", { recursive: true, force: true });
    const tsc = ["node_modules/typescript/bin/tsc", "--project", CONFIG];
    if (spawnSync(process.execPath, tsc, { stdio: "inherit" }).status !== 0) throw new Error("tsc failed");
  });
}
