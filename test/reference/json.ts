// JSON as the reference evaluator sees it: objects are Maps, and numbers are exact.

import Big from "big.js";

/** A number as it is written. */
export class Digits {
  constructor(readonly text: string) {}

  compare(other) {
    return Big(this.text).cmp(other.text);
  }
}

export class Refusal extends Error {}

const TOKEN =
  /[ \t\n\r]*([{}[\]:,]|true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|"(?:[^"\\]|\\.)*"|.|$)/sy;

/** Throws a `Refusal` whose message is the decision's code. */
export function parse(bytes) {
  const text = orInvalid(() => new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  TOKEN.lastIndex = 0;
  const next = () => TOKEN.exec(text)[1];
  const need = (holds) => {
    if (!holds) throw new Refusal("invalid_call");
  };

  const sequence = (closing, readEntry) => {
    let token = next();
    if (token === closing) return;
    for (; ; token = next()) {
      readEntry(token);
      const after = next();
      if (after === closing) return;
      need(after === ",");
    }
  };

  const value = (token, depth) => {
    if (token !== "[" && token !== "{") {
      const scalar = orInvalid(() => JSON.parse(token));
      need(typeof scalar !== "string" || scalar.isWellFormed());
      if (typeof scalar !== "number") return scalar;
      if (/e[+-]?0*[1-9]\d{9}/i.test(token)) throw new Refusal("too_large");
      return new Digits(token);
    }
    if (depth === 64) throw new Refusal("too_large");
    const container = token === "[" ? [] : new Map();
    sequence(token === "[" ? "]" : "}", (first) => {
      if (Array.isArray(container)) return container.push(value(first, depth + 1));
      need(first.startsWith('"'));
      const key = value(first, depth);
      need(!container.has(key) && next() === ":");
      container.set(key, value(next(), depth + 1));
    });
    return container;
  };

  const document = value(next(), 0);
  need(next() === "");
  return document;
}

/** JSON text of plain data in which numbers may be `Digits`. It is also YAML. */
export function stringify(value) {
  if (value instanceof Digits) return value.text;
  if (Array.isArray(value)) return `[${value.map(stringify).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}: ${stringify(member)}`).join(", ")}}`;
}

function orInvalid(read) {
  try {
    return read();
  } catch {
    throw new Refusal("invalid_call");
  }
}
