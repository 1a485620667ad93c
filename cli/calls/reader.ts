import { MAX_CALL_BYTES } from "../../assembly/layout/value.js";
import { UsageError } from "../support/failure.js";
import { detectLayout, type Layout } from "./layout.js";
import { LineSplitter } from "./lines.js";
import { Byte, type CallSink, isSpace, type Splitter } from "./splitter.js";
import { ValueSplitter } from "./values.js";

const BYTE_ORDER_MARK = Buffer.from("\uFEFF");
const UTF16_MARKS = ["fffe", "feff"];

/** Up to this size the layout is looked for in every chunk, so that a call typed by hand is answered at once. */
const EAGER_BYTES = 64 * 1024;

/** Splits one call, a list of calls or JSON Lines, holding the input back only until its layout shows. */
export class CallReader implements Splitter {
  private splitter: Splitter | undefined;
  private held: Buffer[] = [];
  private heldBytes = 0;
  private examinedBytes = 0;

  constructor(private readonly sink: CallSink) {}

  /** True if there has been nothing but white space. */
  get isEmpty(): boolean {
    return !this.splitter && this.head().every(isSpace);
  }

  push(chunk: Buffer): void {
    if (this.splitter) {
      this.splitter.push(chunk);
      return;
    }
    this.held.push(Buffer.from(chunk));
    this.heldBytes += chunk.length;
    // Looking again only when the size has doubled keeps the work linear.
    if (this.heldBytes > EAGER_BYTES && this.heldBytes < 2 * this.examinedBytes) return;
    this.examinedBytes = this.heldBytes;

    const head = this.head();
    const layout = detectLayout(head) ?? (head.length > 2 * MAX_CALL_BYTES ? layoutOfHugeValue(head) : undefined);
    if (layout) this.start(layout, head);
  }

  end(): void {
    if (this.isEmpty) return;
    if (!this.splitter) {
      const head = this.head();
      this.start(detectLayout(Buffer.concat([head, Buffer.of(Byte.newline)]), true) ?? "values", head);
    }
    this.splitter?.end();
  }

  private head(): Buffer {
    const head = Buffer.concat(this.held);
    // Windows PowerShell writes this when output is redirected to a file.
    if (UTF16_MARKS.includes(head.toString("hex", 0, 2)))
      throw new UsageError("the calls are in UTF-16", "save them as UTF-8");
    return head.subarray(BYTE_ORDER_MARK.equals(head.subarray(0, 3)) ? 3 : 0);
  }

  private start(layout: Layout, head: Buffer): void {
    this.splitter = layout === "lines" ? new LineSplitter(this.sink) : new ValueSplitter(this.sink.onCall);
    this.held = [];
    this.splitter.push(head);
  }
}

/** The first value is too large to be a call. It is a list, or else it is one call that will be refused. */
function layoutOfHugeValue(head: Buffer): Layout {
  const start = head.findIndex((byte) => !isSpace(byte));
  return head[start] === Byte.openBracket || head.includes(Byte.newline, start) ? "values" : "lines";
}
