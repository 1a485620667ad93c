import { expect, test } from "vitest";
import { describeOutput } from "../../cli/operate/describe.js";
import { timeOf } from "../../cli/operate/time.js";

test("a time is a date in UTC or a named zone, or a duration ago", () => {
  const times = ["2027-01-31", "2027-01-31 09:00", "2027-01-31t09:00:30z", "2027-01-31T09:00+02:00"].map(timeOf);
  expect(times.map((time) => (time - Date.UTC(2027, 0, 31)) / 1000)).toEqual([0, 32_400, 32_430, 25_200]);
  expect(Math.round((Date.now() - timeOf("1h30m")) / 60_000)).toBe(90);
  for (const text of ["2027-02-30", "2027-01-31T25:00", "01/02/2027", "yesterday", "5", ""]) {
    expect(() => timeOf(text), text).toThrow("is not a time");
  }
});

test("what an agent wrote cannot move the cursor or reorder a line", () => {
  const text = "a\u001b[2J\u202e\nb";
  const call = { id: "call_1", time: 0, agent: text, session: text, tool: text, args: text, reason: text };
  const output = describeOutput("calls.search", { calls: [{ ...call, action: "block", rule: text, code: "matched" }] });
  expect(output.split("a\\u001b[2J\\u202e\\u000ab")).toHaveLength(7);
});
