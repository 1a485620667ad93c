// Codex's `apply_patch` tool takes a patch in place of a shell line. Each file that it names is a written part:
//
//   *** Update File: src/a.ts
//   *** Move to: src/b.ts

import { findByte } from "../bytes";
import { Char } from "../char";
import { spend } from "./line";
import { addWrite } from "./parts";
import { viewWord, WordFlag } from "./word";

const HEADER = Char.Star | (Char.Star << 8) | (Char.Star << 16) | (Char.Space << 24);

export function readPatch(at: usize, end: usize): void {
  while (at < end && spend(0)) {
    const lineEnd = findByte(at, end, Char.LineFeed);
    // Codex trims each line of any kind of space.
    while (at < lineEnd && load<i8>(at) <= Char.Space) at++;
    const colon = findByte(at, lineEnd, Char.Colon);
    if (colon < lineEnd && load<u32>(at) === HEADER) {
      let start = colon + 1;
      let stop = lineEnd;
      while (start < stop && i32(load<u8>(start)) <= Char.Space) start++;
      while (start < stop && i32(load<u8>(stop - 1)) <= Char.Space) stop--;
      const file = viewWord(start, stop);
      if (load<i8>(stop - 1) < 0 || file.first === Char.Tilde) file.flags = WordFlag.Any;
      addWrite(file, 0);
    }
    at = lineEnd + 1;
  }
}
