// Input far past each stated limit, as arguments and files for `remit`, with the words that must refuse it.

const MIB = 2 ** 20;
const MANY = 200_000;

const nested = (open, inside, close, levels = MANY) => open.repeat(levels) + inside + close.repeat(levels);
const list = (length, item) => Array.from({ length }, (_, index) => item(index));
const rule = (fields) => JSON.stringify({ rules: [{ tool: "t", action: "allow", ...fields }] });
const call = (args) => `{"tool":"t","args":${typeof args === "string" ? args : JSON.stringify(args)}}`;

const evaluating = (policy, calls) => ({
  args: ["eval", "policy.yaml", "calls.jsonl", "--json"],
  files: { "policy.yaml": policy, "calls.jsonl": calls },
});
const checking = (policy, others) => ({ args: ["check", "policy.yaml"], files: { "policy.yaml": policy, ...others } });
/** What cannot be read within the limits is unknown, and so meets this rule. */
const blocking = (fields) => rule({ action: "block", ...fields });

/** The heap that each is refused within. Much of the input is larger. */
export const HEAP_MIB = 96;
const HUGE = "x".repeat(100 * MIB);

export const PAST_LIMITS = [
  ["a call of 100 MiB", /too_large.*\n.*allow/, () => evaluating(rule(), `${call(`{"a":"${HUGE}"}`)}\n${call({})}\n`)],
  ["the same in a list", /too_large.*\n.*allow/, () => evaluating(rule(), `[${call(`{"a":"${HUGE}"}`)},${call({})}]`)],
  ["a call 200,000 levels deep", /too_large/, () => evaluating(rule(), call(`{"a":${nested("[", "", "]")}}`))],
  ["an exponent of a million digits", /too_large/, () => evaluating(rule(), call(`{"a":1e${"9".repeat(MIB)}}`))],
  [
    "a shell line 200,000 levels deep",
    /cannot_tell/,
    () => evaluating(blocking({ when: { "args.a": { command: "rm" } } }), call({ a: nested("echo $(", "ls", ")") })),
  ],
  [
    "a shell line of a million words",
    /cannot_tell/,
    () => evaluating(blocking({ when: { "args.a": { command: "rm" } } }), call({ a: "ls ".repeat(MIB) })),
  ],
  [
    "SQL of 200,000 statements",
    /too_large/,
    () => evaluating(rule({ when: { "args.a": { sql: "read" } } }), call({ a: "SELECT 1;".repeat(MANY) })),
  ],
  [
    "an expression of 40 billion steps",
    /cannot_tell/,
    () => evaluating(blocking({ if: "args.a.all(x, args.a.all(y, x + y >= 0))" }), call({ a: list(MANY, Number) })),
  ],
  ["a policy of 100 MiB", /8 MiB/, () => checking(`name: ${HUGE}`)],
  ["YAML 200,000 levels deep", /128 levels/, () => checking(`metadata: ${nested("[", "", "]")}`)],
  ["the same in block style", /128 levels/, () => checking(`metadata:\n  ${"- ".repeat(MANY)}x`)],
  [
    "aliases that make a billion values",
    /aliases make/,
    () =>
      checking(
        `metadata:\n  a0: &a0 x\n${list(9, (n) => `  a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(10)}]\n`).join("")}`,
      ),
  ],
  [
    "500 layers",
    /32 layers/,
    () => checking("extends: 0.yaml", Object.fromEntries(list(500, (n) => [`${n}.yaml`, `extends: ${n + 1}.yaml`]))),
  ],
  ["an expression 200,000 levels deep", /too deeply/, () => checking(rule({ if: nested("(", "true", ")") }))],
  [
    "a regex of a billion states",
    /25000 steps/,
    () => checking(rule({ when: { "args.a": { matches: "((a{1000}){1000}){1000}" } } })),
  ],
  [
    "a regex 200,000 groups deep",
    /25000 steps/,
    () => checking(rule({ when: { "args.a": { matches: nested("(", "a", ")") } } })),
  ],
  [
    "a glob of a billion alternatives",
    /256 patterns/,
    () => checking(rule({ when: { "args.a": { glob: "{a,b}".repeat(30) } } })),
  ],
  [
    "a test step repeated a billion times",
    /10000/,
    () => ({
      args: ["test", "a.test.yaml"],
      files: { "a.test.yaml": "policy: {}\ntests: [{ name: a, steps: [{ call: { tool: t }, times: 1e9 }] }]" },
    }),
  ],
  [
    "a tool list of 100 MiB",
    /64 MiB/,
    () => ({ args: ["init", "--tools", "tools.json"], files: { "tools.json": `["${HUGE}"]` } }),
  ],
  [
    "an export with a line of 100 MiB",
    /64 MiB/,
    () => ({
      args: ["audit", "verify", "trace.jsonl", "--public-key", "0".repeat(64)],
      files: { "trace.jsonl": HUGE },
    }),
  ],
  [
    "the same in a replay",
    /64 MiB/,
    () => ({ args: ["replay", "policy.yaml"], files: { "policy.yaml": rule() }, input: HUGE }),
  ],
  [
    "a hook's event of 100 MiB",
    /MiB/,
    () => ({ args: ["hook", "claude-code", "policy.yaml"], files: { "policy.yaml": rule() }, input: HUGE }),
  ],
];
