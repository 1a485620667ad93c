import { Worker } from "node:worker_threads";
import { packageFile } from "../support/package-file.js";
import type { Printout } from "./printer.js";

export interface ThreadSetup {
  module: WebAssembly.Module;
  image: Uint8Array;
  asJson: boolean;
}

/** Enough that the thread has work while the main one, which hands it out, is deciding a run of its own. */
const MAX_RUNS_QUEUED = 3;

/** Decides runs of lines on another core. If it fails, the error ends the process. */
export class DecidingThread {
  private readonly worker: Worker;
  private readonly waiting: ((printout: Printout) => void)[] = [];
  private isOnline = false;

  constructor(setup: ThreadSetup) {
    this.worker = new Worker(packageFile("dist/eval-thread.js"), { workerData: setup })
      .on("online", () => {
        this.isOnline = true;
      })
      .on("message", (printout: Printout) => this.waiting.shift()?.(printout));
  }

  get hasRoom(): boolean {
    return this.isOnline && this.waiting.length < MAX_RUNS_QUEUED;
  }

  decide(lines: Uint8Array): Promise<Printout> {
    const copy = new Uint8Array(lines);
    this.worker.postMessage(copy, [copy.buffer]);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  stop(): void {
    void this.worker.terminate();
  }
}
