import { createHash } from "node:crypto";
import type { Definition } from "../../schema/model.js";

const keys = new WeakMap<object, string>();

/** The same for equal parts of schemas, so that what is left free in two policies cancels out where they agree. */
export function keyOf(part: object): string {
  let key = keys.get(part);
  if (key === undefined) {
    // Definitions may lead back to each other, so each is numbered where it is met, and written once.
    const pending = [part];
    const numbered = (name: string, value: unknown) => {
      if (name !== "ref" || !value) return value instanceof Map ? [...value] : value;
      const { schema } = value as Definition;
      return pending.includes(schema) ? pending.indexOf(schema) : pending.push(schema) - 1;
    };
    const hash = createHash("sha256");
    for (const next of pending) hash.update(JSON.stringify(next, numbered));
    key = hash.digest("base64");
    keys.set(part, key);
  }
  return key;
}
