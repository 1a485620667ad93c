import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, openSync } from "node:fs";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { CLI, folderWith, remit } from "../support/cli.js";

const POLICY = "rules: [{ id: small, tool: pay, action: allow, when: { args.amount: { lte: 5 } } }]";
const pay = (amount) => `{"tool":"pay","args":{"amount":${amount}}}`;
const codesIn = (output) =>
  output
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).code);
const start = () =>
  spawn(process.execPath, [CLI, "eval", "p.yaml", "--json"], { cwd: folderWith({ "p.yaml": POLICY }) });

test("decides each line in order, with every digit, past lines that are not calls", () => {
  const lines = Array(5000)
    .fill([pay(5), pay("5.0000000000000000001"), "", '{"tool":'])
    .flat();
  const cwd = folderWith({ "p.yaml": POLICY, "calls.jsonl": `\uFEFF${lines.join("\r\n")}` });
  const { status, stdout, stderr } = remit(["eval", "p.yaml", "calls.jsonl", "--json"], { cwd });
  expect(codesIn(stdout)).toEqual(Array(5000).fill(["matched", "no_rule", "invalid_call"]).flat());
  expect(stderr).toBe("warning: 5,000 of 15,000 calls could not be read, starting with call 3\n");
  expect(status).toBe(0);
});

test("keeps the order in a file that is large enough for threads", () => {
  const amounts = Array.from({ length: 400_000 }, (_, index) => (index === 300_000 ? "oops" : (index * index) % 11));
  const lines = amounts.map((amount) => pay(amount).padEnd(120));
  const cwd = folderWith({ "p.yaml": POLICY, "calls.jsonl": lines.join("\n") });
  const { stdout, stderr } = remit(["eval", "p.yaml", "calls.jsonl"], { cwd });
  const initials = amounts.map((amount) => (amount <= 5 ? "a" : "b")).join("");
  expect(stdout.replace(/(.).*\n/g, "$1") === initials).toBe(true);
  expect(stderr).toContain("1 of 400,000 calls could not be read, starting with call 300,001");
});

test("answers each line while its input stays open", async () => {
  const child = start();
  const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
  for (const [amount, code] of [
    [1, "matched"],
    [9, "no_rule"],
  ]) {
    child.stdin.write(`${pay(amount)}\n`);
    expect(codesIn((await answers.next()).value)).toEqual([code]);
  }
  child.stdin.end();
  expect((await once(child, "exit"))[0]).toBe(0);
});

test("ends quietly when its reader leaves", async () => {
  const child = start();
  child.stdout.destroy();
  child.stdin.write(`${pay(1)}\n`);
  const [errors, [status]] = await Promise.all([child.stderr.toArray(), once(child, "exit")]);
  expect({ errors, status }).toEqual({ errors: [], status: 0 });
});

test.runIf(existsSync("/dev/full"))("fails when its output cannot be written", () => {
  const { status, stderr } = spawnSync(process.execPath, [CLI, "eval", "p.yaml", pay(1)], {
    cwd: folderWith({ "p.yaml": POLICY }),
    stdio: ["ignore", openSync("/dev/full", "w"), "pipe"],
  });
  expect(String(stderr)).toMatch(/error.*: cannot write the output: ENOSPC.*\n$/);
  expect(status).toBe(1);
});

test("colours the action, and keeps an agent's text from steering the terminal", () => {
  const cwd = folderWith({ "p.yaml": 'rules: [{ tool: say, action: block, reason: "${args.text}" }]' });
  const input = JSON.stringify({ tool: "say", args: { text: "\x1b[2J" } });
  const { stdout } = remit(["eval", "p.yaml"], { cwd, input, env: { FORCE_COLOR: "1" } });
  expect(stdout).toContain("\x1b[31mblock");
  expect(stdout).not.toContain("\x1b[2J");
});

test("explains a call as JSON", () => {
  const { stdout } = remit(["explain", "p.yaml", pay(9), "--json"], { cwd: folderWith({ "p.yaml": POLICY }) });
  expect(JSON.parse(stdout).walks[0].rules).toEqual([
    { rule: "small", action: "allow", result: "false", field: "args.amount" },
  ]);
});
