import { existsSync, fstatSync, statSync } from "node:fs";
import { open } from "node:fs/promises";
import { UsageError } from "../support/failure.js";
import { CallReader } from "./reader.js";
import type { CallSink } from "./splitter.js";

const CHUNK_BYTES = 512 * 1024;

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
    const name = isStandardInput(source) ? "standard input" : source;
    throw new UsageError(`${name} holds no call`, 'a call looks like {"tool": "get_order", "args": {}}');
  }
  reader.end();
  await flush();
}

/** The size of the file that the calls are in, or 0 if they are in none. */
export function inputFileBytes(source: string | undefined): number {
  const stats = isStandardInput(source) ? fstatSync(0) : existsSync(source) ? statSync(source) : undefined;
  return stats?.isFile() ? stats.size : 0;
}

function isStandardInput(source: string | undefined): source is undefined | "-" {
  return source === undefined || source === "-";
}

function chunksOf(source: string | undefined): AsyncIterable<Buffer> | Buffer[] {
  if (isStandardInput(source)) {
    if (process.stdin.isTTY) console.error("Type calls as JSON, and Ctrl-D to end.");
    return process.stdin;
  }
  if (/^\s*[{[]/.test(source) && !existsSync(source)) return [Buffer.from(source)];
  if (statSync(source).isDirectory()) throw new UsageError(`${source} is a folder, not a file of calls`);
  return chunksOfFile(source);
}

/** Every chunk is in the same memory. A stream's fresh buffers would keep the garbage collector busy. */
async function* chunksOfFile(path: string): AsyncGenerator<Buffer> {
  const file = await open(path);
  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  try {
    for (;;) {
      const { bytesRead } = await file.read(buffer, 0, CHUNK_BYTES);
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}
