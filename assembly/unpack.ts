// Unpacks the image that is built into a standalone module. It is a series of steps: a count of bytes, those bytes,
// and then the length and distance of a copy from what is already unpacked. A copy of length 0 ends it.
// Counts are written seven bits a byte, lowest first, with the top bit set where more follow.

let source: usize = 0;

export function unpack(packed: usize, target: usize): void {
  source = packed;
  while (true) {
    const count = readCount();
    memory.copy(target, source, count);
    source += count;
    target += count;
    const end = target + readCount();
    if (end === target) return;
    // A copy may overlap what it writes, which makes a run.
    for (const distance = readCount(); target < end; target++) store<u8>(target, load<u8>(target - distance));
  }
}

function readCount(): usize {
  let count: usize = 0;
  let byte: usize = 0x80;
  for (let shift: usize = 0; byte & 0x80; shift += 7) {
    byte = load<u8>(source++);
    count |= (byte & 0x7f) << shift;
  }
  return count;
}
