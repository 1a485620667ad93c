import { createReadStream, existsSync, statSync } from "node:fs";
import { UsageError } from "../support/failure.js";
import { CallReader } from "./reader.js";
import type { CallSink } from "./splitter.js";

const CHUNK_BYTES = 256 * 1024;

/**
 * Hands over each call in a file, in the argument itself, or on standard input. `flush` follows each batch of calls,
 * and stops the reading by giving false.
 */
export async function readCalls(
  source: string | undefined,
  sink: CallSink,
  flush: () => Promise<boolean>,
): Promise<void> {
  const reader = new CallReader(sink);
  for await (const chunk of chunksOf(source)) {
    reader.push(chunk);
    if (!(await flush())) return;
  }
  if (reader.isEmpty) {
    const name = source === undefined || source === "-" ? "standard input" : source;
    throw new UsageError(`${name} holds no call`, 'a call looks like {"tool": "get_order", "args": {}}');
  }
  reader.end();
  await flush();
}

function chunksOf(source: string | undefined): AsyncIterable<Buffer> | Buffer[] {
  if (source === undefined || source === "-") {
    if (process.stdin.isTTY) console.error("Type calls as JSON, and Ctrl-D to end.");
    return process.stdin;
  }
  if (/^\s*[{[]/.test(source) && !existsSync(source)) return [Buffer.from(source)];
  if (statSync(source).isDirectory()) throw new UsageError(`${source} is a folder, not a file of calls`);
  return createReadStream(source, { highWaterMark: CHUNK_BYTES });
}
