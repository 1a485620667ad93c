// In the name of a tool, `*` stands for any run of characters.

import type { TextPattern } from "../model.js";

export function isToolPattern(name: string): boolean {
  return name.includes("*");
}

/** For the kernel, which matches tools that the policy does not name. */
export function toolPattern(name: string): TextPattern {
  if (!isToolPattern(name)) return { kind: "equals", text: name, ignoreCase: false };
  const pieces = name.split("*").map((piece) => piece.replace(/[$()+.?[\\\]^{|}/]/g, "\\$&"));
  return {
    kind: "matches",
    text: `^${pieces.join("[^]*")}$`.replace(/^\^\[\^\]\*|\[\^\]\*\$$/g, ""),
    ignoreCase: false,
  };
}

/** For the compiler, which matches those that it does. */
export function toolMatches(pattern: string, name: string): boolean {
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop();
  if (last === undefined) return name === first;
  if (!name.startsWith(first)) return false;
  let from = first.length;
  for (const piece of rest) {
    const found = name.indexOf(piece, from);
    if (found < 0) return false;
    from = found + piece.length;
  }
  return name.length - last.length >= from && name.endsWith(last);
}
