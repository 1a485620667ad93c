// Builds everything in dist/. A step whose inputs have not changed is skipped.

import { buildEditorSchema } from "./build/editor-schema.mjs";
import { buildHook } from "./build/hook.mjs";
import { buildKernel } from "./build/kernel.mjs";
import { buildLibrary } from "./build/library.mjs";
import { buildTypes } from "./build/types.mjs";
import { buildDeployment, buildWorker } from "./build/worker.mjs";

await buildKernel();
await buildLibrary();
await buildHook();
await buildWorker();
await buildEditorSchema();
await buildTypes();
if (process.argv.includes("--deploy")) await buildDeployment();
