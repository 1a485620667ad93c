// A miss for a wildcard or a folder must be a miss for every file that it could stand for.

import fc from "fast-check";
import { expect, test } from "vitest";
import { conditionFrom } from "../support/policy.js";

const context = { root: "/work/shop", home: "/work" };
const NAMES = ["ab", "abc.ts", ".ab", "b", "shop", "work"];
const joined = (starts, names) =>
  fc
    .tuple(fc.constantFrom(...starts), fc.array(fc.constantFrom(...names), { minLength: 1, maxLength: 3 }))
    .map(([start, rest]) => start + rest.join("/"));
const sample = (arbitrary, numRuns) => fc.sample(arbitrary, { seed: 7, numRuns });

const STARTS = ["./", "../", "/", "/work/", "~/"];
const GLOBS = sample(joined([...STARTS, "**/"], [...NAMES, "*", "**", "*.ts", ".a*", "?b"]), 40);
const PATHS = sample(joined(STARTS, NAMES), 150);

/** Ways to spell one name with a shell's wildcards, which never stand for a leading dot. */
function disguises(name) {
  const [, dot, rest] = /^(\.?)(.*)$/.exec(name);
  return [
    `${dot}*`,
    `${name}*`,
    `${dot}?${rest.slice(1)}`,
    `${dot}[${rest[0]}x]${rest.slice(1)}`,
    `${dot}*${rest.at(-1)}`,
  ];
}

test("a file that matches is not missed behind a wildcard, nor in a folder that is removed", () => {
  let matches = 0;
  for (const glob of GLOBS) {
    const judge = conditionFrom({ when: { "args.line": { writes: glob } } });
    const truthOf = (line) => judge({ args: { line }, context });
    for (const path of PATHS.filter((path) => truthOf(`rm ${path}`) !== "false")) {
      matches++;
      const names = path.split("/");
      for (let at = 1; at < names.length; at++) {
        const lines = disguises(names[at]).map((name) => `rm ${names.with(at, name).join("/")}`);
        // Any folder might hold a match for a pattern that starts at any depth, so those do not count.
        if (!glob.startsWith("**")) lines.push(`rm -r ${names.slice(0, at).join("/")}/`);
        for (const line of lines) expect(truthOf(line), `${line} for ${path} against ${glob}`).not.toBe("false");
      }
    }
  }
  expect(matches).toBeGreaterThan(100);
});
