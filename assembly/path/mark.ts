/** What stands, in a word of a shell line, for text that is not known yet. UTF-8 never uses these bytes. */
export const enum Mark {
  /** Only while a word is being read: characters that were not quoted, and so may turn out to be special. */
  OpenBracket = 0xf8,
  OpenBrace,
  Comma,
  CloseBrace,
  /** A whole number. */
  Digits,
  /** The wildcards `?` and `*`. */
  One,
  Star,
  /** Any text at all. */
  Any,
}

export function isMark(byte: i32): bool {
  return byte >= Mark.OpenBracket;
}
