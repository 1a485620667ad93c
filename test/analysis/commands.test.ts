import { expect, test } from "vitest";
import { folderWith, remit } from "../support/cli.js";

const capped = (cap) => `rules:\n  - { id: small, tool: t, action: allow, when: { args.amount: { lte: ${cap} } } }\n`;
const DEAD_RULE = '  - { id: "dead", tool: t, action: allow, when: { args.amount: 1 } }\n';

test("check warns, fails only under --strict, and annotates under GitHub Actions", () => {
  const cwd = folderWith({ "a,b/p.yaml": capped(5) + DEAD_RULE });
  expect(remit(["check", "a,b/p.yaml"], { cwd })).toMatchObject({
    status: 0,
    stdout: "ok a,b/p.yaml: 2 rules, 1 warning\n",
  });
  const { status, stdout } = remit(["check", "a,b/p.yaml", "--strict"], {
    cwd,
    env: { GITHUB_ACTIONS: "true", GITHUB_WORKSPACE: cwd },
  });
  expect(status).toBe(1);
  expect(stdout).toMatch(/^::warning file=a%2Cb\/p.yaml,line=3,col=5::rule `dead` can never decide.*%0Ahelp: .*\nFAIL/);
});

test("check reports a broken promise together with the warnings", () => {
  const cwd = folderWith({ "p.yaml": `${capped(5)}${DEAD_RULE}never: [{ tool: t }]\n` });
  const { status, stdout } = remit(["check", "p.yaml", "--json"], { cwd });
  expect([status, JSON.parse(stdout).diagnostics.map(({ severity }) => severity)]).toEqual([1, ["error", "warning"]]);
});

test("diff --json keeps every digit of a call", () => {
  const cwd = folderWith({ "old.yaml": capped("9007199254740992"), "new.yaml": capped("9007199254740993") });
  const { status, stdout } = remit(["diff", "old.yaml", "new.yaml", "--json"], { cwd });
  expect(status).toBe(0);
  expect(stdout).toContain('"amount":9007199254740993');
  expect(JSON.parse(stdout)).toMatchObject({
    verdict: "looser",
    changes: [{ call: { tool: "t" }, before: { action: "block" }, after: { action: "allow", rule: "small" } }],
  });
});

test("diff --strict fails on a loosening, and passes a tightening", () => {
  const cwd = folderWith({ "low.yaml": capped(5), "high.yaml": capped(9) });
  expect(remit(["diff", "low.yaml", "high.yaml", "--strict"], { cwd }).status).toBe(1);
  expect(remit(["diff", "high.yaml", "low.yaml", "--strict"], { cwd }).status).toBe(0);
});
