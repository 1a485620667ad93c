// A certain answer must be the one that Node's `path` and picomatch give.

import { posix, win32 } from "node:path";
import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { runs } from "../support/fuzz.js";
import { conditionFrom } from "../support/policy.js";

const RUNS = runs(10_000);
const NAMES = ["a", "b", "A", "ab", ".a", "a.b", "é", "shop", "work"];
const names = (choices, minLength) => fc.array(fc.constantFrom(...choices), { minLength, maxLength: 5 });
const pattern = fc
  .tuple(fc.constantFrom("./", "./", "**/", "../"), names([...NAMES, "*", "**", "a*", "*.b", "?", "[ab]", "{a,ab}"], 1))
  .map(([start, rest]) => start + rest.slice(0, 3).join("/"));
const paths = (starts, separators) =>
  fc
    .tuple(
      fc.constantFrom(...starts),
      names([...NAMES, "a", "b", "..", "..", ".", ""], 0),
      fc.constantFrom(...separators),
    )
    .map(([start, rest, separator]) => start + rest.join(separator));

function expected(glob, root, absolute) {
  const slashed = (text) => text.replaceAll("\\", "/").replace(/^C:/, "");
  // Inside the root, a pattern for any depth starts at the root.
  const inside = `${slashed(absolute)}/`.startsWith(`${slashed(root)}/`);
  const whole = glob.startsWith("**/") && !inside ? `/${glob}` : posix.join(slashed(root), glob);
  // Every name is ended, so that `**` can stand for none.
  const ended = (text) => `top${text}/end`.replace("//", "/");
  return picomatch.isMatch(ended(slashed(absolute)), ended(whole), { dot: true });
}

test.each([
  ["POSIX", posix, "/work/shop", paths(["", "", "/", "/work/shop/", "./"], ["/", "//"])],
  ["Windows", win32, "C:\\work\\shop", paths(["", "", "C:\\", "C:/work/shop/", ".\\"], ["/", "\\"])],
])("on %s", (_, path, root, values) => {
  const counts = { true: 0, false: 0, unknown: 0 };
  const samples = fc.sample(fc.tuple(values, fc.constantFrom(".", "a", "..")), { seed: 3, numRuns: 100 });
  for (const glob of fc.sample(pattern, { seed: 3, numRuns: RUNS / 100 })) {
    const judge = conditionFrom({ when: { "args.path": { glob } } });
    for (const [value, folder] of samples) {
      const cwd = path.resolve(root, folder);
      const truth = judge({ args: { path: value }, context: { root, cwd } });
      counts[truth]++;
      if (truth !== "unknown")
        expect(truth, `${value} in ${cwd} against ${glob}`).toBe(
          String(expected(glob, root, path.resolve(cwd, value))),
        );
      // With no root, a certain answer must hold for any root, unless it turns on the names in the root itself.
      const rootless = judge({ args: { path: value } });
      if (rootless !== "unknown" && path === posix && !(glob.startsWith("**/") && /^\/|\.\./.test(value))) {
        expect(rootless, `${value} against ${glob}`).toBe(String(expected(glob, root, path.resolve(root, value))));
      }
    }
  }
  expect(counts.true).toBeGreaterThan(RUNS / 100);
  expect(counts.unknown).toBeLessThan(RUNS / 3);
});
