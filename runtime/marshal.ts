// Passes a call that is a JavaScript object without making JSON text of it. Only the fields that the tool's rules read
// are written, as the values that the scanner would have left, and their slots are filled so that the kernel finds them.
// Nothing is decided here. Whatever is at all unusual (a class instance, `toJSON`, a key that could be another's twin
// in letter case, a list of objects) makes the call go by way of its text instead.

import { STANDING_INPUT_BYTES } from "../assembly/layout/abi.js";
import { SLOT_BYTES } from "../assembly/layout/policy.js";
import { Kind, VALUE_BYTES, ValueFlag, ValueRecord } from "../assembly/layout/value.js";
import { type Kernel, mostBytes } from "./kernel.js";

/** A field that the rules read: its slot, its parent's slot or -1, and its key. */
export type Read = [slot: number, parent: number, key: string];

export const BY_TEXT = -1;

const NO_SLOT = -1;
const PARTS = ["args", "context", "facts", "history"];
/** Beyond this, `TextEncoder` makes up for the cost of calling it. */
const LONGEST_COPIED_BY_HAND = 32;
const MOST_KEYS_REMEMBERED = 64;

/** An object on the way to the fields that are read. */
export class Branch {
  readonly children = new Map<string, Branch>();
  // Calls of one tool mostly have the same keys in the same order, so what each position held last time is kept.
  readonly keys: string[] = [];
  readonly targets: (Branch | undefined)[] = [];

  constructor(readonly slot: number) {}

  static of(reads: Read[]): Branch {
    const call = new Branch(NO_SLOT);
    for (const part of ["tool", ...PARTS]) call.children.set(part, new Branch(NO_SLOT));
    const bySlot = new Map([[-1, call]]);
    for (const [slot, parent, key] of reads) {
      const branch = new Branch(slot);
      bySlot.get(parent)?.children.set(key, branch);
      bySlot.set(slot, branch);
    }
    return call;
  }

  /** The branch for a key, `undefined` if nothing reads it, or `UNUSUAL`. */
  learn(position: number, key: string): Branch | undefined {
    const lower = key.toLowerCase();
    const isTwin = (name: string): boolean => name !== key && name.toUpperCase().toLowerCase() === lower;
    const isUnusual = key === "toJSON" || /[^ -~]/.test(key) || [...this.children.keys()].some(isTwin);
    const target = isUnusual ? UNUSUAL : this.children.get(key);
    if (position < MOST_KEYS_REMEMBERED) {
      this.keys[position] = key;
      this.targets[position] = target;
    }
    return target;
  }
}

const UNUSUAL = new Branch(NO_SLOT);

export class Marshaller {
  private words: Int32Array = new Int32Array();
  private doubles: Float64Array = new Float64Array();
  private readonly slots: number;
  private callNumber = 0;
  /** Values are written upwards from the start of the input, and their text downwards from its end. */
  private nextValue = 0;
  private textStart = 0;

  constructor(private readonly kernel: Kernel) {
    this.slots = kernel.exports.field_slots();
  }

  /** The packed decision, or `BY_TEXT`. */
  decide(call: object, plan: number, reads: Branch): number {
    const { exports, inputStart } = this.kernel;
    if (this.words.length === 0) {
      this.words = new Int32Array(exports.memory.buffer);
      this.doubles = new Float64Array(exports.memory.buffer);
    }
    this.callNumber = exports.begin_fields();
    this.nextValue = inputStart;
    this.textStart = inputStart + STANDING_INPUT_BYTES;
    return isPlain(call) && this.members(call, reads, true)
      ? exports.decide_fields(plan, STANDING_INPUT_BYTES)
      : BY_TEXT;
  }

  private members(object: object, branch: Branch, isCall: boolean): boolean {
    const { keys, targets } = branch;
    let position = 0;
    let hasTool = false;
    for (const key in object) {
      const target = position < keys.length && keys[position] === key ? targets[position] : branch.learn(position, key);
      position++;
      if (target === undefined) continue;
      // biome-ignore lint/suspicious/noPrototypeBuiltins: inside for-in V8 removes this check, but not Object.hasOwn
      if (target === UNUSUAL || !Object.prototype.hasOwnProperty.call(object, key)) return false;
      const value = (object as Record<string, unknown>)[key];
      if (value === undefined || value === null) continue;
      if (isCall && key === "tool") hasTool = true;
      else if (isCall && !isPlain(value)) return false;
      if (target.slot === NO_SLOT) continue;
      const slot = (this.slots + target.slot * SLOT_BYTES) >> 2;
      this.words[slot] = this.callNumber;
      this.words[slot + 1] = this.nextValue;
      if (!(typeof value === "object" ? this.container(value, target, isCall) : this.scalar(value))) return false;
    }
    return hasTool || !isCall;
  }

  /** An object is written as empty, so the kernel takes any of its fields whose slot is not filled as absent. */
  private container(value: object, branch: Branch, knownPlain: boolean): boolean {
    if (knownPlain || isPlain(value)) {
      return this.place(Kind.Object, 0, 0) && (branch.children.size === 0 || this.members(value, branch, false));
    }
    if (!Array.isArray(value) || "toJSON" in value) return false;
    const list = this.nextValue >> 2;
    if (!this.place(Kind.List, 0, value.length)) return false;
    for (const item of value) if (!this.scalar(item)) return false;
    this.words[list + ValueRecord.End] = this.nextValue;
    return true;
  }

  private scalar(value: unknown): boolean {
    if (typeof value === "string") return this.text(value);
    if (typeof value === "boolean") return this.place(value ? Kind.True : Kind.False, 0, 0);
    if (!Number.isFinite(value) || !this.place(Kind.Number | (ValueFlag.Double << 8), 0, 0)) return false;
    this.doubles[(this.nextValue - VALUE_BYTES + ValueRecord.Start * 4) >> 3] = value as number;
    return true;
  }

  private text(text: string): boolean {
    const { length } = text;
    const start = (this.textStart - mostBytes(text) - 4) & ~3;
    if (start < this.nextValue) return false;
    this.textStart = start;
    if (length <= LONGEST_COPIED_BY_HAND && copyAscii(text, this.words, start >> 2)) {
      return this.place(Kind.Text, start, length);
    }
    return text.isWellFormed() && this.place(Kind.Text, start, this.kernel.writeAt(start, text));
  }

  private place(tag: number, start: number, length: number): boolean {
    const at = this.nextValue >> 2;
    this.nextValue += VALUE_BYTES;
    if (this.nextValue > this.textStart) return false;
    const { words } = this;
    words[at + ValueRecord.Tag] = tag;
    words[at + ValueRecord.End] = this.nextValue;
    words[at + ValueRecord.Start] = start;
    words[at + ValueRecord.Length] = length;
    return true;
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
function isPlain(value: unknown): boolean {
  return typeof value === "object" && value?.constructor === Object && !Array.isArray(value);
}
