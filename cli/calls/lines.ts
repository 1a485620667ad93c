import { MAX_CALL_BYTES } from "../../assembly/layout/value.js";
import { Byte, type CallHandler, isBlank, PartialCall, type Splitter } from "./splitter.js";

/** JSON Lines. Every line that is not blank is one call, so a bad line cannot affect another. */
export class LineSplitter implements Splitter {
  private readonly partial = new PartialCall();

  constructor(private readonly onCall: CallHandler) {}

  push(chunk: Buffer): void {
    const { buffer, byteOffset } = chunk;
    let start = 0;
    for (let end = chunk.indexOf(Byte.newline); end >= 0; end = chunk.indexOf(Byte.newline, start)) {
      // A plain view is much cheaper to make than a Buffer.
      this.emit(this.partial.finish(new Uint8Array(buffer, byteOffset + start, end - start)));
      start = end + 1;
    }
    this.partial.append(chunk.subarray(start));
  }

  end(): void {
    this.emit(this.partial.finish());
  }

  private emit(line: Uint8Array): void {
    // The start of an overlong line may be blank when the part that was dropped is not.
    if (line.length > MAX_CALL_BYTES || !isBlank(line)) this.onCall(line);
  }
}
