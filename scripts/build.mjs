// Builds everything in dist/. A step whose inputs have not changed is skipped.

import { buildKernel } from "./build/kernel.mjs";
import { buildLibrary } from "./build/library.mjs";
import { buildTypes } from "./build/types.mjs";
import { buildDeployment, buildWorker } from "./build/worker.mjs";

await buildKernel();
await buildLibrary();
await buildWorker();
await buildTypes();
if (process.argv.includes("--deploy")) await buildDeployment();
