// What a `DecidingThread` runs: it answers each run of lines with their printout, in order.

import { parentPort, workerData } from "node:worker_threads";
import { loadModule } from "../../runtime/load.js";
import { DecisionPrinter } from "./printer.js";
import type { ThreadAnswer, ThreadSetup } from "./thread.js";

const { module, image, asJson } = workerData as ThreadSetup;
const policy = loadModule(module, image);
const printer = new DecisionPrinter(asJson);

parentPort?.on("message", (lines: Uint8Array<ArrayBuffer>) => {
  const answer: ThreadAnswer = { printout: printer.print(policy.evaluateLines(lines)), spent: lines.buffer };
  parentPort?.postMessage(answer, [answer.printout.bytes.buffer, answer.spent]);
});
