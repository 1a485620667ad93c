// Tools' names, and patterns in which `*` stands for any text.

import type { Report, SourceText } from "../source.js";

const ODD_CHARACTER = /[\s\p{Cc}\p{Cf}\p{Cs},|?()[\]{}^\\]/u;

/** MCP's own limit. */
const MAX_NAME_LENGTH = 128;

/** Whether a server's name for a tool would, in a policy, name that tool and no other. */
export function isToolName(name: string): boolean {
  return (
    !["", "__proto__"].includes(name) && name.length <= MAX_NAME_LENGTH && !isPattern(name) && !ODD_CHARACTER.test(name)
  );
}

export function readToolPattern({ text, span }: SourceText, report: Report): string {
  const [odd] = ODD_CHARACTER.exec(text) ?? [];
  if (odd) {
    const help = "`*` is the only wildcard, several tools go in a list, and tests on arguments go under `when`";
    report(span, `a tool's name cannot hold ${characterName(odd)}`, help);
  }
  return text;
}

function characterName(character: string): string {
  if (/[!-~]/.test(character)) return `\`${character}\``;
  return character === " " ? "a space" : `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

export function isPattern(name: string): boolean {
  return name.includes("*");
}

/** Whether the pattern matches every tool that `other`, a name or a pattern, does. */
export function covers(pattern: string, other: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return pattern === other;
  let offset = first.length;
  for (const piece of middle) {
    const found = other.indexOf(piece, offset);
    if (found < 0) return false;
    offset = found + piece.length;
  }
  return other.startsWith(first) && other.endsWith(last) && offset <= other.length - last.length;
}

/** Whether some tool fits both. */
export function overlaps(a: string, b: string): boolean {
  if (!isPattern(a) || !isPattern(b)) return covers(a, b) || covers(b, a);
  const [startA, startB] = [a.slice(0, a.indexOf("*")), b.slice(0, b.indexOf("*"))];
  const [endA, endB] = [a.slice(a.lastIndexOf("*") + 1), b.slice(b.lastIndexOf("*") + 1)];
  return (startA.startsWith(startB) || startB.startsWith(startA)) && (endA.endsWith(endB) || endB.endsWith(endA));
}
