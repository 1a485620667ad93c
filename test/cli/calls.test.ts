import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_CALL_BYTES } from "../../assembly/layout/value.js";
import { CallReader } from "../../cli/calls/reader.js";

function split(text, chunkSize) {
  const calls = [];
  const reader = new CallReader({ onCall: (call) => calls.push(Buffer.from(call).toString().trim()) });
  const bytes = Buffer.from(text);
  for (let at = 0; at < bytes.length; at += chunkSize) reader.push(bytes.subarray(at, at + chunkSize));
  reader.end();
  return calls;
}

const A = '{"tool":"a","args":{"text":"}],\\"{[\\\\"}}';
const B = '{"tool":"b"}';
const pretty = (text) => JSON.stringify(JSON.parse(text), null, 2);

test.each([
  ["one call", A, [A]],
  ["JSON Lines", `${A}\n${B}\n`, [A, B]],
  ["a byte order mark, CRLF and blank lines", `\uFEFF\r\n${A}\r\n \r\n${B}\r\n\r\n`, [A, B]],
  ["lines that end in a bare carriage return", `${A}\r${B}\r`, [A, B]],
  ["a pretty-printed call", pretty(A), [pretty(A)]],
  ["pretty-printed calls in a row", `${pretty(A)}\n${pretty(B)}\n`, [pretty(A), pretty(B)]],
  ["a call whose arguments start a line", '{"tool":"a","args":\n{"tool":1}}', ['{"tool":"a","args":\n{"tool":1}}']],
  ["a pretty-printed call that is cut short", '{\n  "tool": "a",\n', ['{\n  "tool": "a",']],
  ["a list on one line", `\uFEFF [${A},${B}]`, [A, B]],
  ["a list with a call on each line", `[\n${A},\n${B}\n]\n`, [A, B]],
  ["a list that starts on its first call's line", `[${A},\n${B}]\n`, [A, B]],
  ["an empty list", "[ ]\n", []],
  ["a list with other things in it", `[1, "a,b", [${B}], ${B}]`, ["1", '"a,b"', `[${B}]`, B]],
  ["a list with no end", `[${A},`, [A, "["]],
  ["text after a list", `[${A}]\nnonsense\n`, [A, "nonsense"]],
  ["a first line that is cut short", `{"tool":"a","args":\n${B}`, ['{"tool":"a","args":', B]],
  ["a first line cut inside text", `{"tool":"a\n${A}\n${B}`, ['{"tool":"a', A, B]],
  ["two bad first lines", `{"tool":\nnonsense\n${B}`, ['{"tool":', "nonsense", B]],
  ["a first line that is a list", `[1,2]\n${B}`, ["[1,2]", B]],
  ["a first line that is a log's prefix", `[INFO] started\n${B}`, ["[INFO] started", B]],
  ["bad lines in the middle", `${A}\n{\n[\n"\n${B}`, [A, "{", "[", '"', B]],
])("splits %s", (_, text, calls) => {
  for (const chunkSize of [1, 2, 7, 1000]) expect(split(text, chunkSize)).toEqual(calls);
});

test("finds the same calls in every layout", () => {
  const call = fc.record({ tool: fc.string(), args: fc.jsonValue() });
  const property = fc.property(fc.array(call, { minLength: 1 }), fc.integer({ min: 1, max: 200 }), (calls, size) => {
    const layouts = [
      calls.map((item) => JSON.stringify(item)).join("\n"),
      calls.map((item) => JSON.stringify(item, null, "\t")).join("\n"),
      JSON.stringify(calls),
      JSON.stringify(calls, null, 1),
    ];
    const expected = JSON.parse(JSON.stringify(calls));
    for (const text of layouts) expect(split(text, size).map((item) => JSON.parse(item))).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});

test.each([
  ["JSON Lines", (huge) => `${huge}\n${B}`],
  ["a list", (huge) => `[${huge},${B}]`],
])("keeps only the start of an oversized call in %s, and goes on", (_, layOut) => {
  const [first, ...rest] = split(layOut(`{"tool":"${"x".repeat(5 * MAX_CALL_BYTES)}"}`), 1 << 16);
  expect(first.length).toBe(MAX_CALL_BYTES + 1);
  expect(rest).toEqual([B]);
});

test("hands over a line as soon as it has ended", () => {
  let count = 0;
  new CallReader({ onCall: () => count++ }).push(Buffer.from(`${A}\n`));
  expect(count).toBe(1);
});
