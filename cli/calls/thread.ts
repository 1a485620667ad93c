import { Worker } from "node:worker_threads";
import { packageFile } from "../support/package-file.js";
import type { Printout } from "./printer.js";

export interface ThreadSetup {
  module: WebAssembly.Module;
  image: Uint8Array;
  asJson: boolean;
}

export interface ThreadAnswer {
  printout: Printout;
  /** The memory that the lines came in. Left with the thread, it would pile up there until a garbage collection. */
  spent: ArrayBuffer;
}

/** Enough that the thread has work while the main one, which hands it out, is deciding a run of its own. */
const MAX_RUNS_QUEUED = 3;

/** Decides runs of lines on another core. If it fails, the error ends the process. */
export class DecidingThread {
  private readonly worker: Worker;
  private readonly waiting: ((printout: Printout) => void)[] = [];
  private readonly spareBuffers: ArrayBuffer[] = [];
  private isOnline = false;

  constructor(setup: ThreadSetup) {
    this.worker = new Worker(packageFile("dist/eval-thread.js"), { workerData: setup })
      .on("online", () => {
        this.isOnline = true;
      })
      .on("message", ({ printout, spent }: ThreadAnswer) => {
        this.spareBuffers.push(spent);
        this.waiting.shift()?.(printout);
      });
  }

  get hasRoom(): boolean {
    return this.isOnline && this.waiting.length < MAX_RUNS_QUEUED;
  }

  decide(lines: Uint8Array): Promise<Printout> {
    const spare = this.spareBuffers.pop();
    const buffer = spare && spare.byteLength >= lines.length ? spare : new ArrayBuffer(2 * lines.length);
    const copy = new Uint8Array(buffer, 0, lines.length);
    copy.set(lines);
    this.worker.postMessage(copy, [buffer]);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  stop(): void {
    void this.worker.terminate();
  }
}
