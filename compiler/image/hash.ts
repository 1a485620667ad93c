import { HASH_MULTIPLIER, HASH_SHIFT } from "../../assembly/layout/header.js";

/** The hash of the image's text sets and of its checksum, as `assembly/layout/header.ts` defines it. */
export function hashBytes(bytes: Uint8Array): number {
  const words = new Int32Array(Math.floor(bytes.length / 4) + 1);
  new Uint8Array(words.buffer).set(bytes);
  let hash = bytes.length;
  for (const word of words) {
    hash = Math.imul(hash ^ word, HASH_MULTIPLIER);
    hash ^= hash >>> HASH_SHIFT;
  }
  return hash;
}
