// What is wrong with an operation's input, in plain words.

import type * as z from "zod";

const TYPES: Record<string, string> = {
  int: "a whole number",
  number: "a number",
  string: "text",
  boolean: "true or false",
  object: "an object",
  array: "a list",
};

/** `input` is what the operation was given. */
export function faultText(issue: z.core.$ZodIssue, input: unknown): string {
  const field = issue.path.length > 0 ? `\`${issue.path.join(".")}\`` : "The input";
  const value = issue.path.reduce((outer, key) => Object(outer)[key], input);
  return `${field} ${value === undefined ? "is required" : demandOf(issue)}.`;
}

function demandOf(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return `must be ${TYPES[issue.expected] ?? issue.expected}`;
    case "invalid_value":
      return `must be one of ${issue.values.join(", ")}`;
    case "too_small":
      return issue.origin === "string" ? "cannot be empty" : `must be at least ${issue.minimum}`;
    case "too_big":
      return `must be at most ${issue.maximum}${issue.origin === "string" ? " characters long" : ""}`;
    case "unrecognized_keys":
      return `cannot hold ${issue.keys.map((key) => JSON.stringify(key)).join(", ")}`;
    default:
      return issue.message;
  }
}
