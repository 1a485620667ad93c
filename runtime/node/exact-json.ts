// Between JavaScript values and JSON text, without losing a digit.

import Big from "big.js";
import { randomHex } from "./platform.js";

/** Any number with fewer digits and no exponent survives a double. */
const MAY_BE_INEXACT = /[\d.]{16}|\d[eE][+-]?\d/;
const TEXT_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** Writes a BigInt as its digits. Throws for a cycle. */
export function stringifyExact(value: unknown): string {
  try {
    return JSON.stringify(value) ?? "null";
  } catch {
    const mark = randomHex(32);
    const text = JSON.stringify(value, (_, item) => (typeof item === "bigint" ? mark + item : item));
    return text.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
  }
}

/** A number that a double would change comes as a BigInt if it is plain digits, and otherwise as its text. */
export function parseExact(json: string): unknown {
  if (!MAY_BE_INEXACT.test(json)) return JSON.parse(json);
  const mark = randomHex(32);
  const marked = json.replace(TEXT_OR_NUMBER, (token) =>
    token.startsWith('"') || fitsDouble(token) ? token : `"${mark}${token}"`,
  );
  return JSON.parse(marked, (_, item) => {
    if (typeof item !== "string" || !item.startsWith(mark)) return item;
    const number = item.slice(mark.length);
    return /^-?\d+$/.test(number) ? BigInt(number) : number;
  });
}

function fitsDouble(number: string): boolean {
  const double = Number(number);
  return /^-?\d+$/.test(number) ? Number.isSafeInteger(double) : Number.isFinite(double) && new Big(number).eq(double);
}
