import { Byte, type CallHandler, isSpace, Nesting, PartialCall, type Splitter } from "./splitter.js";

const LIST_CUT_SHORT = Uint8Array.of(Byte.openBracket);

/** JSON laid out in any way: calls one after another, or lists of calls. Whatever else is there counts as a call. */
export class ValueSplitter implements Splitter {
  private readonly partial = new PartialCall();
  private readonly nesting = new Nesting();
  private inList = false;
  private inCall = false;

  constructor(private readonly onCall: CallHandler) {}

  push(chunk: Buffer): void {
    const { nesting } = this;
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at] as number;
      if (nesting.isOpen || this.belongsToCall(byte)) {
        if (!this.inCall) start = at;
        this.inCall = true;
        const wasNested = nesting.isOpen || byte === Byte.openBrace || byte === Byte.openBracket;
        at = nesting.follow(chunk, at) - 1;
        const hasClosed = wasNested && !nesting.isOpen && chunk[at] !== Byte.quote;
        if (hasClosed && !this.inList) this.emit(chunk.subarray(start, at + 1));
      } else if (this.endsCall(byte)) {
        if (this.inCall) this.emit(chunk.subarray(start, at));
        if (byte === Byte.closeBracket) this.inList = false;
      } else if (byte === Byte.openBracket) {
        this.inList = true;
      }
    }
    if (this.inCall) this.partial.append(chunk.subarray(start));
  }

  end(): void {
    if (this.inCall) this.emit();
    // A list that stops between two calls has lost its end, and that must show.
    if (this.inList && !this.nesting.isOpen) this.onCall(LIST_CUT_SHORT);
  }

  private belongsToCall(byte: number): boolean {
    const opensList = byte === Byte.openBracket && !this.inList && !this.inCall;
    return !opensList && !isSpace(byte) && !this.endsCall(byte);
  }

  private endsCall(byte: number): boolean {
    return this.inList ? byte === Byte.comma || byte === Byte.closeBracket : byte === Byte.newline;
  }

  private emit(lastPiece?: Uint8Array): void {
    this.inCall = false;
    this.onCall(this.partial.finish(lastPiece));
  }
}
