// Which keys of a call's objects a tool's rules read, in a form that marshal.ts can follow quickly.

import { MAX_TAGGED_SLOT, OTHER_NAMES_FOR_ARGS, TAG_SLOT_SHIFT } from "../assembly/layout/abi.js";

/** A field that the rules read: its slot, its parent's slot or -1, and its key. */
export type Read = [slot: number, parent: number, key: string];

/** What to do with a key: go into its object, write its value with these bits in the tag, or one of the two below. */
export type Target = Branch | number;
export const IGNORED = -1;
export const UNUSUAL = -2;

const PARTS = ["args", "context", "facts", "history"];
const MOST_KEYS_REMEMBERED = 64;

/** An object on the way to the fields that are read. */
export class Branch {
  /** Keys and their targets in turn, as last seen. Calls of one tool mostly have the same keys in the same order. */
  readonly seen: (string | Target)[] = [];
  readonly children = new Map<string, Target>();

  constructor(
    readonly slotTag: number,
    /** Some field inside it is read. */
    readonly isRead: boolean,
  ) {}

  learn(position: number, key: string): Target {
    const lower = key.toLowerCase();
    const isTwin = (name: string): boolean => name !== key && name.toUpperCase().toLowerCase() === lower;
    const isUnusual = key === "toJSON" || /[^ -~]/.test(key) || [...this.children.keys()].some(isTwin);
    const target = isUnusual ? UNUSUAL : (this.children.get(key) ?? IGNORED);
    if (position < MOST_KEYS_REMEMBERED * 2) this.seen.splice(position, 2, key, target);
    return target;
  }
}

/** The branch for a whole call, unless a slot's number is too large for a tag. Parents come first in `reads`. */
export function branchOf(reads: Read[]): Branch | undefined {
  if (reads.some(([slot]) => slot > MAX_TAGGED_SLOT)) return undefined;
  const call = new Branch(0, true);
  call.children.set("tool", IGNORED);
  for (const name of OTHER_NAMES_FOR_ARGS.split(" ")) call.children.set(name, UNUSUAL);
  // A part must be an object even if nothing reads it.
  for (const part of PARTS) call.children.set(part, new Branch(0, false));
  const branches = new Map([[-1, call]]);
  const parents = new Set(reads.map(([, parent]) => parent));
  for (const [slot, parent, key] of reads) {
    const tag = (slot + 1) << TAG_SLOT_SHIFT;
    const target = parents.has(slot) || (parent === -1 && key !== "tool") ? new Branch(tag, parents.has(slot)) : tag;
    branches.get(parent)?.children.set(key, target);
    if (target instanceof Branch) branches.set(slot, target);
  }
  return call;
}
