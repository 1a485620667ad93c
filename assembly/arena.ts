// All memory that a call needs comes from one bump allocator, which the next call resets. Nothing is freed
// and nothing is zeroed. A 16-byte load that starts inside any allocation, or inside the image, is safe.

const OVERREAD_BYTES: usize = 32;
const PAGE_BITS: usize = 16;

let top: usize = 0;
let limit: usize = 0;

export function allocate(bytes: usize): usize {
  const start = top;
  top = (start + bytes + 7) & ~7;
  if (top > limit) grow();
  return start;
}

/** Room for an `@unmanaged` class, whose fields the caller must set. */
export function create<Record>(): Record {
  const bytes = offsetof<Record>();
  return changetype<Record>(inline.always(allocate(bytes)));
}

/** A point that `rewind` can return to. */
export function mark(): usize {
  return top;
}

/** Gives back everything from `address` on. */
export function rewind(address: usize): void {
  top = (address + 7) & ~7;
}

function grow(): void {
  const pages = i32((top + OVERREAD_BYTES) >> PAGE_BITS) + 1;
  if (pages > memory.size() && memory.grow(pages - memory.size()) < 0) unreachable();
  limit = (usize(memory.size()) << PAGE_BITS) - OVERREAD_BYTES;
}
