import { MAX_CALL_BYTES } from "../../assembly/layout/value.js";
import { Byte, type CallSink, isBlank, PartialCall, type Splitter } from "./splitter.js";

/** JSON Lines. Every line that is not blank is one call, so a bad line cannot affect another. */
export class LineSplitter implements Splitter {
  private readonly partial = new PartialCall();

  constructor(private readonly sink: CallSink) {}

  push(chunk: Buffer): void {
    const wholeLinesEnd = chunk.lastIndexOf(Byte.newline) + 1;
    for (let start = 0; start < wholeLinesEnd; ) {
      // The first line may have begun in an earlier chunk.
      if (start > 0 && this.sink.onLines) {
        this.sink.onLines(chunk.subarray(start, wholeLinesEnd));
        break;
      }
      const end = chunk.indexOf(Byte.newline, start);
      this.emit(this.partial.finish(chunk.subarray(start, end)));
      start = end + 1;
    }
    this.partial.append(chunk.subarray(wholeLinesEnd));
  }

  end(): void {
    this.emit(this.partial.finish());
  }

  private emit(line: Uint8Array): void {
    // The start of an overlong line may be blank when the part that was dropped is not.
    if (line.length > MAX_CALL_BYTES || !isBlank(line)) this.sink.onCall(line);
  }
}
