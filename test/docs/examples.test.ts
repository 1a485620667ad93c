// The check of the docs is worth something only if it fails for a page that is wrong.

import { expect, test } from "vitest";
import { runExamples } from "./examples.js";

const block = (info, text) => `\`\`\`${info}\n${text}\n\`\`\`\n`;

test.each([
  ["a faulty policy", block("yaml", "rules: [{ tool: a, acton: allow }]"), "acton"],
  ["a sound policy shown as faulty", block("yaml faulty", "rules: []"), "instead of rejecting"],
  [
    "a failing test",
    block("yaml", "policy: { rules: [] }\ntests: [{ name: n, call: { tool: a }, expect: allow }]"),
    "got action",
  ],
  ["other output", block("console", "$ echo one\ntwo"), "the page shows"],
  ["a command that fails", block("console", "$ false"), "ended with 1"],
  ["another result of a program", block("js", "console.log(1); // → 2"), "the page shows"],
  ["a command that does not exist", block("sh", "npx remit frobnicate"), "frobnicate"],
])("fails for %s", (_, page, message) => expect(runExamples("page.md", page)).rejects.toThrow(message));

test("keeps files, variables and servers down the page", async () => {
  const server = `import { createServer } from "node:http";
createServer((request, response) => response.end(request.url)).listen(9000, "127.0.0.1", () => console.log("up"));`;
  const session =
    "$ node api.mjs &\nup\n$ NAME=abc\n$ curl -s \\\n  http://127.0.0.1:9000/$NAME\n/a…\n$ false\n$ echo $?\n1";
  await expect(
    runExamples("page.md", block("js title=api.mjs", server) + block("console", session)),
  ).resolves.toBeUndefined();
});
