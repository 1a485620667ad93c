// A hash table from text to a word, with linear probing. It never wraps round: entries spill past the last home
// slot, and an empty entry ends the table. A tiny set has a mask of 0, and is searched without hashing.

export const enum TextSet {
  Mask,
  LongestText,
  FirstEntry,
}

export const enum TextEntry {
  Text,
  Value,
}
export const TEXT_ENTRY_WORDS = 2;
