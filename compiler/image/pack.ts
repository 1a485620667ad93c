// Packs an image for a standalone module. Automata are mostly runs and repeats, so it shrinks to about a third.
// zlib would do better, but its output differs between machines, and its decoder would cost the kernel more than it saves.
// assembly/unpack.ts describes the format.

const SHORTEST_COPY = 4;
const HASH_BITS = 16;
/** How many earlier places with the same hash are tried. */
const MOST_TRIES = 16;

export function packImage(image: Uint8Array): Uint8Array {
  const packed: number[] = [];
  const writeCount = (count: number): void => {
    for (; count >= 0x80; count >>= 7) packed.push(count | 0x80);
    packed.push(count);
  };
  const view = new DataView(image.buffer, image.byteOffset, image.length);
  const latest = new Int32Array(1 << HASH_BITS).fill(-1);
  const earlier = new Int32Array(image.length);
  let literalStart = 0;
  const writeStep = (at: number, length: number, distance: number): void => {
    writeCount(at - literalStart);
    for (; literalStart < at; literalStart++) packed.push(image[literalStart] as number);
    writeCount(length);
    writeCount(distance);
    literalStart += length;
  };

  for (let at = 0; at + SHORTEST_COPY <= image.length; at++) {
    const hash = Math.imul(view.getInt32(at), 0x9e3779b1) >>> (32 - HASH_BITS);
    earlier[at] = latest[hash] as number;
    latest[hash] = at;
    if (at < literalStart) continue;
    const { length, from } = longestCopy(image, at, earlier);
    if (length >= SHORTEST_COPY) writeStep(at, length, at - from);
  }
  writeStep(image.length, 0, 0);
  return Uint8Array.from(packed);
}

function longestCopy(image: Uint8Array, at: number, earlier: Int32Array): { length: number; from: number } {
  const best = { length: 0, from: 0 };
  for (let from = earlier[at] as number, tries = 0; from >= 0 && tries < MOST_TRIES; tries++) {
    let length = 0;
    while (at + length < image.length && image[from + length] === image[at + length]) length++;
    if (length > best.length) Object.assign(best, { length, from });
    from = earlier[from] as number;
  }
  return best;
}
