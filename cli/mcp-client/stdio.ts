// An MCP server as a child process, with one message on each line.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as delay } from "node:timers/promises";
import { type DataMap, mapOf, parseJson } from "../../compiler/draft/data.js";
import { Failure } from "../support/failure.js";
import { printable } from "../support/text.js";
import { answerTo, MAX_RECEIVED_BYTES, TOO_MUCH, type Transport } from "./transport.js";

const GRACE_MS = 500;
const KEPT_ERROR_LENGTH = 600;

/** `command` is the user's own, for their shell. */
export function stdioTransport(command: string, signal: AbortSignal): Transport {
  // In a process group of its own, so that a server behind `npx` or a shell can be ended with them.
  const hasGroups = process.platform !== "win32";
  const child = spawn(command, { shell: true, detached: hasGroups });
  const closed = once(child, "close");
  const waiting = new Map<unknown, (response: DataMap) => void>();
  const write = (message: DataMap) => child.stdin.write(`${JSON.stringify(message)}\n`);
  let errors = "";
  let receivedBytes = 0;

  const failed = new Promise<never>((_, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    child.stdout.on("data", (chunk: Buffer) => {
      receivedBytes += chunk.length;
      if (receivedBytes <= MAX_RECEIVED_BYTES) return;
      reject(new Failure(TOO_MUCH));
      child.stdout.destroy();
    });
    closed.then(([status, killer]) => {
      const said = printable(errors.replace(/\s+/g, " ").trim());
      reject(
        new Failure(
          `the MCP server ended (${killer ?? `status ${status}`}) without answering`,
          said && `it said: ${said}`,
        ),
      );
    }, reject);
  });
  failed.catch(() => {});
  // A server that has ended is reported above.
  child.stdin.on("error", () => {});
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    errors = (errors + text).slice(-KEPT_ERROR_LENGTH);
  });
  createInterface({ input: child.stdout }).on("line", (line) => {
    const message = messageIn(line);
    if (message.method === undefined) waiting.get(message.id)?.(message);
    else if (message.id !== undefined) write(answerTo(message));
  });

  function kill(name: NodeJS.Signals): void {
    try {
      if (child.pid) process.kill(hasGroups ? -child.pid : child.pid, name);
    } catch {
      // It has ended already.
    }
  }
  // Its own group does not get the terminal's Ctrl-C.
  const interrupt = () => {
    kill("SIGKILL");
    process.exit(130);
  };
  process.once("SIGINT", interrupt);

  return {
    async send(message) {
      write(message);
      if (message.id === undefined) return undefined;
      return Promise.race([failed, new Promise<DataMap>((resolve) => waiting.set(message.id, resolve))]);
    },
    async close() {
      child.stdin.end();
      for (const name of ["SIGTERM", "SIGKILL"] as const) {
        if (await Promise.race([closed, delay(GRACE_MS, false, { ref: false })])) break;
        kill(name);
      }
      child.stdout.destroy();
      child.stderr.destroy();
      process.off("SIGINT", interrupt);
    },
  };
}

/** Many servers also print banners and logs. */
function messageIn(line: string): DataMap {
  try {
    return line.trimStart().startsWith("{") ? mapOf(parseJson(line)) : {};
  } catch {
    return {};
  }
}
