// dist/hook.cjs: runs the hook's program from V8's compiled code, which saves a quarter of its time. That code is kept
// beside the program, and not in the state, because whoever can write it can run anything.

import { accessSync, constants, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

/** Set by the build. V8 itself would take the code of any other program of the same length. */
declare const REMIT_BUILD: string;

const program = join(__dirname, "hook-program.js");
const codeFile = join(__dirname, `hook-${REMIT_BUILD.slice(0, 16)}-${process.versions.v8}.code`);

function storedCode(): Buffer | undefined {
  try {
    return readFileSync(codeFile);
  } catch {
    return undefined;
  }
}

function storeCode(source: string): void {
  const { setFlagsFromString } = require("node:v8") as typeof import("node:v8");
  // Of every function, and not only of those that this event happened to need.
  setFlagsFromString("--no-lazy");
  const script = new Script(source);
  setFlagsFromString("--lazy");
  const draft = `${codeFile}.${process.pid}`;
  writeFileSync(draft, script.createCachedData(), { flush: true });
  renameSync(draft, codeFile);
}

try {
  const source = readFileSync(program, "utf8");
  const script = new Script(source, { filename: program, cachedData: storedCode() });
  if (script.cachedDataRejected !== false) {
    try {
      accessSync(__dirname, constants.W_OK);
      storeCode(source);
    } catch {
      // Where Remit's folder cannot be written, the hook is only slower.
    }
  }
  script.runInThisContext()(require, __dirname, () => import("./hook-compile.js" as string));
} catch (error) {
  console.error(`Remit blocked the call, as its hook could not start: ${(error as Error).message}`);
  process.exit(2);
}
