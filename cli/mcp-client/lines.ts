import type { Readable } from "node:stream";
import { MAX_MESSAGE_BYTES } from "../../runtime/mcp/protocol.js";

const LINE_FEED = 0x0a;

/** Hands over each line of a stream as it ends. Of a line that is too long it keeps nothing, and says so once. */
export function readLines(stream: Readable, onLine: (line: Buffer) => void, onTooLong: () => void): void {
  let pieces: Buffer[] = [];
  let length = 0;
  const add = (piece: Buffer): void => {
    const hadRoom = length <= MAX_MESSAGE_BYTES;
    length += piece.length;
    if (length <= MAX_MESSAGE_BYTES) pieces.push(piece);
    else if (hadRoom) onTooLong();
  };
  const endLine = (): void => {
    const line = length > MAX_MESSAGE_BYTES ? undefined : pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
    [pieces, length] = [[], 0];
    if (line?.some((byte) => byte > 0x20)) onLine(line);
  };
  stream.on("data", (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end >= 0; end = chunk.indexOf(LINE_FEED, start)) {
      add(chunk.subarray(start, end));
      endLine();
      start = end + 1;
    }
    if (start < chunk.length) add(chunk.subarray(start));
  });
  stream.on("end", endLine);
}
