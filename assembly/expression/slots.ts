// What an evaluation works out once and then keeps: the values of `Op.Once` nodes, and the indexes of `Op.In`.

import { allocate } from "../arena";

let slots: usize = 0;

export function emptySlots(count: i32): void {
  slots = allocate(count << 2);
  for (let slot = 0; slot < count; slot++) store<usize>(slotAt(slot), 0);
}

/** The address of a word that is 0 until something is kept there. */
export function slotAt(slot: i32): usize {
  return slots + (slot << 2);
}
