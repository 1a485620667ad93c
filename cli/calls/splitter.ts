// Cuts a stream of bytes into calls without parsing them, so that the kernel judges each call as it was written.

import { MAX_CALL_BYTES } from "../../assembly/layout/value.js";

/** Takes one call's bytes, which are valid only until it returns. */
export type CallHandler = (call: Uint8Array) => void;

export interface CallSink {
  onCall: CallHandler;
  /** If given, takes runs of whole lines of JSON Lines, which saves cutting them. */
  onLines?: (lines: Uint8Array) => void;
}

export interface Splitter {
  /** The chunk is valid only until this returns. */
  push(chunk: Buffer): void;
  end(): void;
}

export const Byte = {
  tab: 0x09,
  newline: 0x0a,
  carriageReturn: 0x0d,
  space: 0x20,
  quote: 0x22,
  comma: 0x2c,
  colon: 0x3a,
  openBracket: 0x5b,
  backslash: 0x5c,
  closeBracket: 0x5d,
  openBrace: 0x7b,
  closeBrace: 0x7d,
} as const;

export function isSpace(byte: number | undefined): boolean {
  return byte === Byte.space || byte === Byte.newline || byte === Byte.carriageReturn || byte === Byte.tab;
}

export function isBlank(bytes: Uint8Array): boolean {
  return bytes.length === 0 || (isSpace(bytes[0]) && bytes.every(isSpace));
}

/** A call that spans chunks. Past the size limit it keeps one byte, which is enough for the kernel to refuse it. */
export class PartialCall {
  private readonly bytes = new Uint8Array(MAX_CALL_BYTES + 1);
  private length = 0;

  append(piece: Uint8Array): void {
    const kept = piece.subarray(0, this.bytes.length - this.length);
    this.bytes.set(kept, this.length);
    this.length += kept.length;
  }

  /** The whole call, given its last piece. The next call starts empty. */
  finish(lastPiece: Uint8Array = new Uint8Array()): Uint8Array {
    if (this.length === 0) return lastPiece;
    this.append(lastPiece);
    const call = this.bytes.subarray(0, this.length);
    this.length = 0;
    return call;
  }
}

/** Follows the brackets and quotes of JSON text that comes in pieces. */
export class Nesting {
  inText = false;
  private depth = 0;
  private escaped = false;

  get isOpen(): boolean {
    return this.depth > 0 || this.inText;
  }

  /** Reads at least one byte, and on until nothing is open or the piece ends. Gives the position after the last. */
  follow(piece: Uint8Array, start: number): number {
    let { depth, inText } = this;
    let at = this.escaped ? start + 1 : start;
    while (at < piece.length) {
      const byte = piece[at++];
      if (byte === Byte.quote) inText = !inText;
      else if (inText) {
        if (byte === Byte.backslash) at++;
        continue;
      } else if (byte === Byte.openBrace || byte === Byte.openBracket) depth++;
      else if ((byte === Byte.closeBrace || byte === Byte.closeBracket) && depth > 0) depth--;
      if (depth === 0 && !inText) break;
    }
    this.depth = depth;
    this.inText = inText;
    this.escaped = at > piece.length;
    return Math.min(at, piece.length);
  }
}
