import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

let compiled: WebAssembly.Module | undefined;

/** The kernel that ships with the package. An image loads into it at once, with no need for `asc`. */
export function prebuiltKernel(): WebAssembly.Module {
  compiled ??= new WebAssembly.Module(readFileSync(createRequire(import.meta.url).resolve("remit-policy/kernel.wasm")));
  return compiled;
}
