import { join } from "node:path";
import { expect, test } from "vitest";
import { readPolicy } from "../../compiler/check/index.js";
import { PolicyError } from "../../compiler/diagnostic.js";
import { folderWith } from "../support/cli.js";

export const read = (text) => readPolicy({ name: "policy.yaml", text });

/** Writes files to a new folder, and gives the path of the last. */
export const pathOfLast = (files) => join(folderWith(files), Object.keys(files).at(-1));

/** The error for a policy, given as text or as files of which the last is the policy. */
export function errorFor(source) {
  try {
    if (typeof source === "string") read(source);
    else readPolicy(pathOfLast(source));
  } catch (error) {
    if (error instanceof PolicyError) return error;
    throw error;
  }
  return undefined;
}

export function mistakesIn(source) {
  return (errorFor(source)?.diagnostics ?? []).map(({ span, message, help }) => ({
    underlined: span.file.text.slice(span.start, span.end).trimEnd(),
    message,
    help,
  }));
}

/** Each row is a policy with one mistake, the text that is underlined, and parts of the message and of the help. */
export function testMistakes(rows) {
  test.each(rows.map(([source, underlined, message, help]) => ({ source, underlined, message, help })))(
    "$underlined: $message",
    ({ source, underlined, message, help }) => {
      expect(mistakesIn(source)).toMatchObject([
        { underlined, message: expect.stringContaining(message), ...(help && { help: expect.stringContaining(help) }) },
      ]);
    },
  );
}

export const rule = (keys) => `rules:\n  - { tool: t, action: allow, ${keys} }\n`;
export const when = (conditions) => rule(`when: { ${conditions} }`);
