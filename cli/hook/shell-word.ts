/** Quotes text for a POSIX shell. No name follows a `$`, since Gemini CLI would expand that even in quotes. */
export function shellWord(text: string): string {
  return /^[\w./@+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''").replaceAll("$", () => "$''")}'`;
}
