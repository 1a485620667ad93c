import { CASE_BIT, Char } from "../char";
import { word } from "../image";
import { MAX_WORD_BYTES, Role } from "../layout/sql";
import { TextEntry } from "../layout/text-set";
import { findText } from "../text-set";
import { Token, tokenEnd, tokenStart } from "./lexer";

const lowerCase = memory.data(MAX_WORD_BYTES + 16);

/** The roles and kind of the last token. A word in quotes is no keyword, but SQLite takes any for a table's name. */
export function rolesOf(words: usize, token: i32): i32 {
  if (token < Token.Word || token > Token.Text) return 0;
  const quotes = i32(token !== Token.Word);
  const length = i32(tokenEnd - tokenStart) - quotes * 2;
  if (u32(length) > u32(MAX_WORD_BYTES)) return 0;
  for (let offset = 0; offset < length; offset += 16) {
    const bytes = v128.load(tokenStart + quotes + offset);
    const capitals = i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(i8(Char.UpperA))), i8x16.splat(26));
    v128.store(lowerCase + offset, v128.or(bytes, v128.and(capitals, i8x16.splat(i8(CASE_BIT)))));
  }
  const entry = findText(words, lowerCase, length);
  return entry ? word(entry, TextEntry.Value) & (quotes ? Role.Impure | Role.RunsText : -1) : 0;
}
