import { expect, test } from "vitest";
import { answerFrom } from "../../runtime/mcp/results.js";

test("an HTTP tool's empty answer is put in words", () => {
  const { data } = answerFrom({ reply: { kind: "reply", status: 204, isError: false, body: "" } });
  expect(data).toMatchObject({ isError: false, content: [{ text: "The tool answered with no content." }] });
});
