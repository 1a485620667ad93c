import fc from "fast-check";
import { expect, test } from "vitest";
import { runs } from "../support/fuzz.js";
import { policyFrom } from "../support/policy.js";
import { EVERYDAY, SCRIPTED } from "./agent-commands.js";

const RUNS = runs(4000);
const on = (tests, action = "escalate") => ({ tool: "*", action, when: { "args.line": tests } });
const policy = policyFrom({
  rules: [
    on({ command: ["forbidden", "git push --force", "curl -X DELETE"] }, "block"),
    on({ touches: [".env*", "~/.ssh/**", "**/a/*[0-9]?/**"] }),
    on({ writes: ["src/**", "../*.key"] }),
    on({ sets: "PATH*" }),
    on({ glob: ["/etc/**", "*.key"] }),
    { tool: "*", action: "allow" },
  ],
});

/** A trap would block with a code of its own. */
function decide(line, tool = "shell") {
  const decision = policy.evaluate({ tool, args: { line }, context: { root: "/shop", home: "/home/ada" } });
  expect(["matched", "cannot_tell", "too_large"]).toContain(decision.code);
  return decision;
}

const token = fc.constantFrom(
  ..."\n\t '\"`\\$(){}[]<>|&;#~*?!=,./-+:@é😀\0",
  ...[
    "$(",
    "${",
    "$((",
    "))",
    "<<",
    "<<-",
    "<<<",
    "\nE\n",
    "<<E",
    "$'",
    "\\\n",
    "&&",
    ";;",
    "..",
    "[[ ",
    " ]]",
    "*** a: ",
  ],
  ..."a x=1 if then fi for in do done case esac function time cd exit eval sh -c sudo env xargs -I find -exec {} \\; rm cp mv -t sed -i dd of= read --"
    .split(" ")
    .map((word) => `${word} `),
);
const soup = fc.array(token, { maxLength: 30, size: "max" }).map((tokens) => tokens.join(""));
const mutant = fc
  .tuple(fc.constantFrom(...EVERYDAY, ...SCRIPTED), fc.array(fc.tuple(fc.nat(), fc.nat(3), token), { maxLength: 4 }))
  .map(([line, edits]) => {
    const characters = [...line];
    for (const [at, removed, added] of edits) characters.splice(at % characters.length, removed, added);
    return characters.join("");
  });

test("generated and mutated lines never trap, and explain shows them as valid text", () => {
  fc.assert(
    fc.property(fc.oneof(soup, mutant), fc.constantFrom("shell", "shell", "shell", "apply_patch"), (line, tool) => {
      const decision = decide(line, tool);
      const explained = policy.explain({ tool, args: { line }, context: { root: "/shop", home: "/home/ada" } });
      expect(explained.decision).toEqual(decision);
      for (const { part } of explained.walks) expect(part).not.toContain("\ufffd");
    }),
    { seed: 5, numRuns: RUNS },
  );
});

const quoted = (line) => `'${line.replaceAll("'", "'\\''")}'`;
const NESTINGS = [
  ...[
    "a; %",
    "% | a",
    "a && % || a",
    "( % )",
    "{ %\n}",
    'a "$( % )"',
    "a <( % )",
    "x=$( % )",
    "a ${x:-$( % )}",
    "f() { %\n}",
  ],
  ...["if %\nthen a; fi", "while a; do %\ndone", "case a in a) %\n;; esac", "a > /dev/null$( % )"],
].map((frame) => (line) => frame.split("%").join(line));
const RUNNERS = ["bash -c", "eval", "sudo -u a bash -ec", "xargs -n1 bash -c", "timeout 1 env A=1 zsh -c"].map(
  (runner) => (line) => `${runner} ${quoted(line)}`,
);

test("a command is found, for certain, under any nesting", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...NESTINGS, ...RUNNERS), { maxLength: 5 }), (layers) => {
      const line = layers.reduce((inner, layer) => layer(inner), "for'bid'den a");
      expect(decide(line)).toMatchObject({ action: "block", code: "matched" });
    }),
    { seed: 5, numRuns: RUNS / 10 },
  );
});

// Work that grew with the square of this would outlast the test's time limit.
const BYTES = 300_000;
test.each([
  ...[
    "(",
    "$(",
    "${a:-",
    '"$(',
    "{ ",
    "! ",
    "if ",
    "f() ",
    "$((",
    "`",
    "<(",
    "a=(",
    "eval ",
    "sudo ",
    "find -exec ",
    "a <<E ",
  ],
  ...[
    "{a,b}",
    "{",
    "[",
    "[a/",
    "a ",
    "a;",
    "a|",
    "cd a;",
    "<a ",
    "../",
    "a/",
    "*/",
    "**/",
    "a=",
    "-a",
    "\\\n",
    "\n",
    "1",
    "a[",
    "$a",
  ],
])("300 KB of %j is decided", (piece) => {
  const text = piece.repeat(BYTES / piece.length);
  for (const start of ["", "cp -r ", "xargs -Iaaaa a "])
    expect(decide(`${start}${text}\nforbidden`).action).toBe("block");
});

test("many copies into one long folder spend the line's budget", () => {
  expect(decide(`cp ${"a ".repeat(9000)}${"d/".repeat(1_000_000)}`).code).toBe("cannot_tell");
});

test("nesting and words are read up to their limits", () => {
  const nested = (depth) => `${"( ".repeat(depth)}a${" )".repeat(depth)}`;
  expect([decide(nested(20)).action, decide(nested(30)).code]).toEqual(["allow", "cannot_tell"]);
  expect([decide("a ".repeat(19_000)).action, decide("a ".repeat(21_000)).code]).toEqual(["allow", "cannot_tell"]);
});
