import { hashBytes, sameBytes } from "./bytes";
import { hasLink, link, Text, word } from "./image";
import { TEXT_ENTRY_WORDS, TextEntry, TextSet } from "./layout/text-set";

/** The `TextEntry` record for this text, or 0. */
export function findText(set: usize, start: usize, length: i32): usize {
  if (length > word(set, TextSet.LongestText)) return 0;
  const mask = word(set, TextSet.Mask);
  const home = mask ? inline.always(hashBytes(start, length)) & mask : 0;
  let entry = set + ((TextSet.FirstEntry + home * TEXT_ENTRY_WORDS) << 2);
  for (; hasLink(entry, TextEntry.Text); entry += TEXT_ENTRY_WORDS << 2) {
    const text = link<Text>(entry, TextEntry.Text);
    const candidate = text.start;
    if (text.length !== length) continue;
    if (inline.always(sameBytes(candidate, start, length))) return entry;
  }
  return 0;
}
