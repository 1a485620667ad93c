// Passes a call that is a JavaScript object without making JSON text of it. Only the fields that the tool's rules read
// are written, as the values that the scanner would have left, each with the number of its field's slot.
// Nothing is decided here. Whatever is at all unusual (a class instance, `toJSON`, a key that could be another's twin
// in letter case, a list of objects) makes the call go by way of its text instead.

import { STANDING_INPUT_BYTES } from "../assembly/layout/abi.js";
import { Kind, VALUE_BYTES, ValueFlag, ValueRecord } from "../assembly/layout/value.js";
import { type Kernel, mostBytes } from "./kernel.js";
import { type Branch, IGNORED, UNUSUAL } from "./reads.js";

export const BY_TEXT = -1;

/** Beyond this, `TextEncoder` makes up for the cost of calling it. */
const LONGEST_COPIED_BY_HAND = 32;
const VALUE_WORDS = VALUE_BYTES / 4;
/** Values fill the input up to here, and their text the rest. */
const VALUE_ROOM_BYTES = STANDING_INPUT_BYTES / 4;
const DOUBLE_TAG = Kind.Number | (ValueFlag.Double << 8);

/** Its methods take the word at which to write, and return the word after what they wrote, or `BY_TEXT`. */
export class Marshaller {
  private words: Int32Array = new Int32Array();
  private doubles: Float64Array = new Float64Array();
  private nextTextWord = 0;

  constructor(private readonly kernel: Kernel) {}

  /** The number of bytes that the values take, or `BY_TEXT`. */
  write(call: object, reads: Branch): number {
    const { exports, inputStart } = this.kernel;
    if (this.words.length === 0) {
      this.words = new Int32Array(exports.memory.buffer, inputStart, STANDING_INPUT_BYTES / 4);
      this.doubles = new Float64Array(exports.memory.buffer, inputStart, VALUE_ROOM_BYTES / 8);
    }
    this.nextTextWord = VALUE_ROOM_BYTES / 4;
    const end = isPlain(call) ? this.members(call, reads, 0) : BY_TEXT;
    return end === BY_TEXT ? BY_TEXT : end * 4;
  }

  private members(object: object, branch: Branch, at: number): number {
    const { seen } = branch;
    let position = 0;
    for (const key in object) {
      const target =
        position < seen.length && seen[position] === key ? seen[position + 1] : branch.learn(position, key);
      position += 2;
      if (target === IGNORED) continue;
      // biome-ignore lint/suspicious/noPrototypeBuiltins: inside for-in V8 removes this check, but not Object.hasOwn
      if (target === UNUSUAL || !Object.prototype.hasOwnProperty.call(object, key)) return BY_TEXT;
      const value = (object as Record<string, unknown>)[key];
      if (value === undefined || value === null) continue;
      at = typeof target === "number" ? this.value(value, target, at) : this.parent(value, target as Branch, at);
      if (at === BY_TEXT) break;
    }
    return at;
  }

  /** An object is written as empty, so the kernel takes any of its fields whose slot is not filled as absent. */
  private parent(value: unknown, branch: Branch, at: number): number {
    if (!isPlain(value) || at === VALUE_ROOM_BYTES / 4) return BY_TEXT;
    this.words[at + ValueRecord.Tag] = branch.slotTag | Kind.Object;
    return branch.isRead ? this.members(value, branch, at + VALUE_WORDS) : at + VALUE_WORDS;
  }

  private value(value: unknown, slotTag: number, at: number): number {
    if (at === VALUE_ROOM_BYTES / 4) return BY_TEXT;
    if (typeof value === "string") return this.text(value, slotTag, at);
    if (typeof value === "number" && Number.isFinite(value)) {
      this.words[at + ValueRecord.Tag] = slotTag | DOUBLE_TAG;
      this.doubles[(at + ValueRecord.Start) >> 1] = value;
    } else if (typeof value === "boolean")
      this.words[at + ValueRecord.Tag] = slotTag | (value ? Kind.True : Kind.False);
    else if (isPlain(value)) this.words[at + ValueRecord.Tag] = slotTag | Kind.Object;
    else return this.list(value, slotTag, at);
    return at + VALUE_WORDS;
  }

  private list(items: unknown, slotTag: number, at: number): number {
    if (!Array.isArray(items) || "toJSON" in items) return BY_TEXT;
    this.words[at + ValueRecord.Tag] = slotTag | Kind.List;
    this.words[at + ValueRecord.Length] = items.length;
    at += VALUE_WORDS;
    for (const item of items) {
      at = typeof item === "object" ? BY_TEXT : this.value(item, 0, at);
      if (at === BY_TEXT) break;
    }
    return at;
  }

  private text(text: string, slotTag: number, at: number): number {
    const { words, nextTextWord, kernel } = this;
    const start = kernel.inputStart + nextTextWord * 4;
    let { length } = text;
    if (nextTextWord * 4 + mostBytes(text) >= STANDING_INPUT_BYTES) return BY_TEXT;
    if (length > LONGEST_COPIED_BY_HAND || !copyAscii(text, words, nextTextWord)) {
      if (!text.isWellFormed()) return BY_TEXT;
      length = kernel.writeAt(start, text);
    }
    this.nextTextWord += (length >> 2) + 1;
    words[at + ValueRecord.Tag] = slotTag | Kind.Text;
    words[at + ValueRecord.Start] = start;
    words[at + ValueRecord.Length] = length;
    return at + VALUE_WORDS;
  }
}

/** False if the text is not all ASCII. */
function copyAscii(text: string, words: Int32Array, at: number): boolean {
  const { length } = text;
  let units = 0;
  let index = 0;
  for (; index + 4 <= length; index += 4) {
    const first = text.charCodeAt(index);
    const second = text.charCodeAt(index + 1);
    const third = text.charCodeAt(index + 2);
    const fourth = text.charCodeAt(index + 3);
    words[at++] = first | (second << 8) | (third << 16) | (fourth << 24);
    units |= first | second | third | fourth;
  }
  let last = 0;
  for (let shift = 0; index < length; index++, shift += 8) {
    const unit = text.charCodeAt(index);
    last |= unit << shift;
    units |= unit;
  }
  words[at] = last;
  return units < 0x80;
}

/** `Object.getPrototypeOf` would cost as much as copying a field. */
function isPlain(value: unknown): value is object {
  return typeof value === "object" && value?.constructor === Object && !Array.isArray(value);
}
