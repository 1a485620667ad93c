import { allocate, create } from "./arena";
import { Char } from "./char";
import { Text } from "./image";

/** Bytes that grow in the arena. `start` may move whenever something is added. */
@unmanaged
export class Buffer {
  start: usize;
  length: i32;
  capacity: i32;

  static create(capacity: i32 = 128): Buffer {
    const buffer = create<Buffer>();
    buffer.length = 0;
    buffer.moveTo(capacity);
    return buffer;
  }

  /** Adds `length` bytes for the caller to fill, and returns their address. */
  extend(length: i32): usize {
    if (this.length + length > this.capacity) {
      const old = this.start;
      this.moveTo((this.length + length) * 2);
      memory.copy(this.start, old, this.length);
    }
    const at = this.start + this.length;
    this.length += length;
    return at;
  }

  byte(byte: i32): Buffer {
    store<u8>(this.extend(1), byte);
    return this;
  }

  bytes(start: usize, length: i32): Buffer {
    memory.copy(this.extend(length), start, length);
    return this;
  }

  text(text: Text): Buffer {
    return this.bytes(text.start, text.length);
  }

  /** Adds a string literal, which must be ASCII. */
  ascii(literal: string): Buffer {
    const at = this.extend(literal.length);
    for (let index = 0; index < literal.length; index++) {
      store<u8>(at + index, load<u16>(changetype<usize>(literal) + (index << 1)));
    }
    return this;
  }

  /** Adds the comma before a JSON item or member, unless it is the first. */
  separate(): Buffer {
    const last = load<u8>(this.start + this.length - 1);
    return last === Char.OpenBracket || last === Char.OpenBrace ? this : this.byte(Char.Comma);
  }

  integer(value: i64): Buffer {
    if (value < 0) this.ascii("-");
    const magnitude = abs(value);
    if (magnitude >= 10) this.integer(magnitude / 10);
    return this.byte(Char.Zero + i32(magnitude % 10));
  }

  /** The bytes so far, after their length, which is how hosts receive text. */
  toText(): Text {
    const text = changetype<Text>(this.start - offsetof<Text>());
    text.length = this.length;
    return text;
  }

  private moveTo(capacity: i32): void {
    this.start = allocate(offsetof<Text>() + capacity) + offsetof<Text>();
    this.capacity = capacity;
  }
}
