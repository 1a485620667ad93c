// What an agent wrote, as the console shows it.

import fc from "fast-check";
import { expect, test } from "vitest";
import { splitByDirection } from "../../worker/console/browser/text/direction.js";
import { fieldsOf, membersOf } from "../../worker/console/browser/text/json-fields.js";
import { cautionsAbout, pageOfFields, partOf } from "../../worker/console/browser/text/json-pages.js";
import { asciiJson, reveal } from "../../worker/console/browser/text/reveal.js";

const SEEDED = { seed: 6, numRuns: 200 };

const shown = (text) =>
  Array.from(reveal(text), (piece) => (piece.codePoint ? `[${piece.codePoint}×${piece.count}]` : piece)).join("");

test.for([
  ["pay \u202e001\u202c", "pay [U+202E×1]001[U+202C×1]"],
  ["a\u200b\u200bb\u2066\u061c\ufeff", "a[U+200B×2]b[U+2066×1][U+061C×1][U+FEFF×1]"],
  ["\u{e0041}\u3164\u2800\u00a0\u2028", "[U+E0041×1][U+3164×1][U+2800×1][U+00A0×1][U+2028×1]"],
  ["\u001b[2J\r\0\ud800", "[U+001B×1][2J[U+000D×1][U+0000×1][U+D800×1]"],
  ["p\u0430ypal", "p[U+0430×1]ypal"],
  [`ok${" ".repeat(500)}; more`, "ok[U+0020×500]; more"],
  [`ok${"\n".repeat(50)}more`, "ok[U+000A×50]more"],
])("%j is marked", ([text, marked]) => expect(shown(text)).toBe(marked));

test.for(["Zoë’s café", "Привет, мир", "返金します", "שלום", "one\r\n\ttwo", "❤️"])("%j is left alone", (text) => {
  expect(shown(text)).toBe(text);
});

test("right-to-left words are kept apart from the numbers around them", () => {
  expect(splitByDirection("1 שלום עולם 20 30")).toEqual(["1 ", "שלום עולם", " 20 30"]);
  expect(splitByDirection("١٢ ٣٤")).toEqual(["", "١٢", " ", "٣٤", ""]);
});

test("numbers keep every digit, and no key can pass for another's path", () => {
  const json = '{ "id": 12345678901234567890, "9": 1.10, "a": {"b": [1e400, "1", { }]}, "a.b": "\\"},", "": null }';
  expect(Array.from(fieldsOf(json), Object.values)).toEqual([
    ["id", "12345678901234567890", false],
    ['["9"]', "1.10", false],
    ["a.b[0]", "1e400", false],
    ["a.b[1]", "1", true],
    ["a.b[2]", "{}", false],
    ['["a.b"]', '"},', true],
    ['[""]', "null", false],
  ]);
});

test("every value of any call is shown once, under a path of its own", () => {
  const leavesOf = (value) =>
    value && typeof value === "object" && Object.keys(value).length > 0
      ? Object.values(value).flatMap(leavesOf)
      : [JSON.stringify(value)];
  const calls = fc.dictionary(fc.string({ unit: "binary" }), fc.jsonValue({ stringUnit: "binary", maxDepth: 4 }));
  const property = fc.property(calls, fc.nat(2), (call, indent) => {
    const json = JSON.stringify(call, null, indent);
    const fields = [...fieldsOf(json)];
    expect(fields.map(({ value, isString }) => (isString ? JSON.stringify(value) : value))).toEqual(leavesOf(call));
    expect(new Set(fields.map(({ path }) => path)).size).toBe(fields.length);
    const members = Array.from(membersOf(json), ([key, text]) => [key, JSON.parse(text)]);
    expect(members).toEqual(Object.entries(JSON.parse(json)));
    expect(JSON.parse(asciiJson(json))).toEqual(JSON.parse(json));
  });
  fc.assert(property, SEEDED);
});

test("pages and parts leave nothing out, and the reviewer is told of them", () => {
  const json = JSON.stringify({ items: Array.from({ length: 250 }, (_, index) => index), amount: 9 });
  const paged = Array.from({ length: pageOfFields(json, 0).pages }, (_, page) => pageOfFields(json, page).fields);
  expect(paged.length).toBeGreaterThan(1);
  expect(paged.flat()).toEqual([...fieldsOf(json)]);
  expect([0, 1, 2].map((part) => partOf("a😀bc", part, 2))).toEqual(["a😀", "b", "c"]);

  expect(cautionsAbout('{"amount":9}')).toEqual([]);
  expect(cautionsAbout(json)).toEqual([expect.stringContaining("too long")]);
  expect(cautionsAbout('{"to\\u200b":9}')).toEqual([expect.stringContaining("invisible")]);
});
