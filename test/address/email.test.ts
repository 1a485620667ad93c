import { expect, test } from "vitest";
import { samplesOf, textFrom } from "../support/fuzz.js";
import { conditionFrom } from "../support/policy.js";

const condition = conditionFrom({ when: { "args.to": { emailDomain: ["acme.example", "*.staff.example"] } } });
const inDomain = (to) => condition({ args: { to } });

test.each([
  "o'neil+tag@ACME.example.",
  " a@acme.example , b@eu.staff.example; ",
  "Zoë Q. Lee (Sales) <zoe@acme.example>",
  '"Desk, \\"Front\\"" <desk@acme.example>,<b@acme.example>',
  "a@acme.example (Ann)",
  '"a@acme.example" <a@acme.example>',
])("inside: %s", (to) => expect(inDomain(to)).toBe("true"));

test.each([
  "a@other.example, b@notacme.example",
  "a@acme.example.test",
  "a@sub.acme.example",
  '"a@acme.example" <a@other.example>',
  "acme.example <a@other.example>",
])("outside: %s", (to) => expect(inDomain(to)).toBe("false"));

test.each([
  ...["", " , ", "ann", "@acme.example", "a@", "<>", "<a@acme.example", "a@acme.example>", '"Ann <a@acme.example>'],
  ...["a@acme.example, b@other.example", "a@acme.example;b@other.example", "a@acme.example b@other.example"],
  ...["a@other.example <a@acme.example>", "<a@acme.example> <b@other.example>", "root, a@acme.example"],
  ...["a@other.example@acme.example", '"a@other.example"@acme.example', "a%other.example@acme.example"],
  ...["other.example!a@acme.example", "<@other.example:a@acme.example>", "=?utf-8?q?a=40b?=@acme.example"],
  ...["a@acme.example\r\nBcc: b@other.example", "a@acme.example (b@other.example)", "team: a@acme.example;"],
  ...['"b@other.example, x" <a@acme.example>', "a@[192.0.2.7]", "a@аcme.example", "a@acme.example(x).test"],
])("cannot tell: %j", (to) => expect(inDomain(to)).toBe("unknown"));

test("an outside address is never hidden, unless it is all of a quoted name", () => {
  const pieces = ["a@acme.example", "<a@acme.example>", "b@other.example", "Ann", ...'"\\<>(),;:@ '];
  const inside = samplesOf(textFrom(pieces, 7), 20_000).filter((to) => inDomain(to) === "true");
  expect(inside.length).toBeGreaterThan(100);
  expect(inside.filter((to) => to.replace(/"[^",;<>]*"/g, "").includes("other"))).toEqual([]);
});

test("a long list is read to its end", () => {
  const many = "Ann <a@acme.example>, ".repeat(100_000);
  expect([inDomain(many), inDomain(`${many}b@other.example`)]).toEqual(["true", "unknown"]);
});
