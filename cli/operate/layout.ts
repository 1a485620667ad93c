// Lays out any operation's output for people. Agents wrote much of it, so all text is made printable.

import { colors } from "../support/color.js";
import { alignColumns, printable } from "../support/text.js";

/** The fields that hold milliseconds since 1970. */
const TIME_FIELD = /^(time|requested|expires|started|updated|since|until)$/;

const SHORT_HASH_LENGTH = 12;

type Fields = Record<string, unknown>;

/** An object as a line for each field. A list of objects becomes a table. */
export function layOut(value: object): string {
  const entries = Object.entries(value).filter(([, member]) => member !== undefined && member !== null);
  const [only] = entries;
  if (only && entries.length === 1 && isTable(only[1])) return table(only[1]);
  const plain = entries.filter(([, member]) => !isTable(member) && !isEmptyList(member));
  const lines = alignColumns(plain.map(([name, member]) => [colors.dim(label(name)), cell(name, member)]));
  const tables = entries.flatMap(([name, member]) =>
    isTable(member) ? `${colors.bold(label(name))}\n${table(member)}` : [],
  );
  return [lines.join("\n"), ...tables].filter(Boolean).join("\n\n") || "None.";
}

/** Columns that are empty in every row are left out. */
export function table(rows: object[], columns = [...new Set(rows.flatMap(Object.keys))]): string {
  const filled = columns.filter((name) => rows.some((row) => cell(name, (row as Fields)[name]) !== ""));
  const cells = rows.map((row) => filled.map((name) => cell(name, (row as Fields)[name])));
  return alignColumns([filled.map((name) => colors.dim(label(name))), ...cells]).join("\n");
}

export function timeText(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+/, "");
}

export function shortHash(hash: string): string {
  return hash.slice(0, SHORT_HASH_LENGTH);
}

function cell(name: string, value: unknown): string {
  if (value === undefined || value === null) return "";
  if (typeof value === "number" && TIME_FIELD.test(name)) return timeText(value);
  if (Array.isArray(value)) return value.map((item) => cell(name, item)).join(", ");
  if (typeof value !== "object") return printable(String(value));
  const members = Object.entries(value).map(([key, member]) => [label(key), cell(key, member)]);
  return members.flatMap(([key, text]) => (text ? `${key} ${text}` : [])).join(", ");
}

function label(name: string): string {
  return printable(name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`));
}

function isTable(value: unknown): value is object[] {
  return Array.isArray(value) && typeof value[0] === "object";
}

function isEmptyList(value: unknown): boolean {
  return Array.isArray(value) && value.length === 0;
}
