import { expect, test } from "vitest";
import { buildAutomata, patternProblem } from "../../compiler/automaton/index.js";
import { matcherFor } from "./kernel.js";

const regex = (text) => ({ kind: "matches", text, ignoreCase: false });

test.each([
  ["(a{1000}){1000}", "more than 25000 steps"],
  ["((((a{99}){99}){99}){99}){99}", "more than 25000 steps"],
  ["a.{2000}b", "too long to search for"],
  [`${"(".repeat(200)}a${")".repeat(200)}`, "nests more than 100"],
  [`${"(".repeat(50_000)}a${")".repeat(50_000)}`, "nests more than 100"],
  ["(a)\\1", "backreference"],
  ["a(?=b)", "lookahead"],
  ["(?<!a)b", "lookbehind"],
  ["[a", "bad regex"],
  ["\\p{Nonsense}", "bad regex"],
])("pattern %# is refused", (text, message) => {
  expect(patternProblem(regex(text))?.message).toContain(message);
});

test.each(["^[a-z]{1,1000}$", "a.{0,200}b", "a.{30}b", "^\\p{L}{2,64}$", "(){9999}"])("%s is accepted", (text) => {
  expect(patternProblem(regex(text))).toBeUndefined();
});

test("words on one field share one DFA that grows with their letters", () => {
  const groups = Array.from({ length: 60 }, (_, index) => [{ ...regex(`word${index}x`), kind: "contains" }]);
  const parts = buildAutomata(groups);
  expect(parts).toHaveLength(1);
  expect(parts[0].automaton.dfa.length).toBeLessThan(200);
});

test("one awkward pattern is simulated, and leaves the others in one DFA", () => {
  const parts = buildAutomata(["one", "two", "a.{30}b", "three", "four"].map((text) => [regex(text)]));
  expect(parts.map(({ automaton, groups }) => [automaton.dfa !== undefined, groups.length])).toEqual([
    [true, 4],
    [false, 1],
  ]);
});

// A backtracking engine would not finish any of these, so the test's own time limit is the check.
test.each(["^(a+)+$", "(a|aa)*b", "(a*)*b", "(.*a){20}b", "a.{40}(a*)*b"])("%s takes linear time", (text) => {
  const matching = matcherFor([[regex(text)]]);
  expect(matching(`${"a".repeat(200_000)}!`)).toEqual([false]);
  expect(matching(`${"a".repeat(200_000)}${text.endsWith("b") ? "b" : ""}`)).toEqual([true]);
});
