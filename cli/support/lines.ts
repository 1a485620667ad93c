// Lines of JSON from a stream. Unlike `node:readline`, this bounds a line's length, and ends a line only at a line feed.

import type { Readable } from "node:stream";
import { Failure } from "./failure.js";

const LINE_FEED = 0x0a;
/** Several times what the parts of one record can come to. */
const MAX_RECORD_MIB = 64;

interface LineListener {
  maxBytes: number;
  onLine(line: Buffer): void;
  /** Called once for a longer line, of which nothing is kept. */
  onTooLong(): void;
}

/** Hands over each line that is not blank, as it ends. */
export function readLines(stream: Readable, listener: LineListener): void {
  const onLine = (line: Buffer) => line.some((byte) => byte > 0x20) && listener.onLine(line);
  const cutter = new LineCutter({ ...listener, onLine });
  stream.on("data", (chunk: Buffer) => cutter.push(chunk)).on("end", () => cutter.endLine());
}

/** The lines of a trace's export, blank ones too. */
export async function* traceLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const lines: string[] = [];
  const cutter = new LineCutter({
    maxBytes: MAX_RECORD_MIB << 20,
    onLine: (line) => lines.push(line.toString()),
    onTooLong: () => {
      throw new Failure(`this is not a Remit export: it has a line of over ${MAX_RECORD_MIB} MiB`);
    },
  });
  for await (const chunk of chunks) {
    cutter.push(chunk);
    yield* lines.splice(0);
  }
  cutter.endLine();
  yield* lines.filter(Boolean);
}

class LineCutter {
  private pieces: Buffer[] = [];
  private length = 0;

  constructor(private readonly listener: LineListener) {}

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      this.add(chunk.subarray(start, end));
      this.endLine();
      start = end + 1;
    }
    if (start < chunk.length) this.add(chunk.subarray(start));
  }

  endLine(): void {
    const { pieces, length, listener } = this;
    this.pieces = [];
    this.length = 0;
    if (length <= listener.maxBytes)
      listener.onLine(pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces));
  }

  private add(piece: Buffer): void {
    const { maxBytes } = this.listener;
    const hadRoom = this.length <= maxBytes;
    this.length += piece.length;
    if (this.length <= maxBytes) this.pieces.push(piece);
    else if (hadRoom) this.listener.onTooLong();
  }
}
