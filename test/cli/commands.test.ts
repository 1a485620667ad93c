import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadPolicy } from "../../compiler/index.js";
import { folderWith, remit } from "../support/cli.js";

const FILES = {
  "p.yaml": "rules: [{ id: reads, tool: read, action: allow }, { id: writes, tool: write, action: escalate }]",
  "p.test.yaml": "policy: p.yaml\ntests: [{ name: reading, call: { tool: read }, expect: allow }]",
  "faulty.yaml": "rules: [{ tool: read, acton: allow }]",
  "text.wasm": "version https://git-lfs.github.com/spec/v1",
  "utf16.json": Buffer.from('\uFEFF{"tool":"read"}', "utf16le"),
  "of-module.yaml": "policy: text.wasm\ntests: [{ name: reading, call: { tool: read }, expect: allow }]",
  "own.ts": "export {};",
  "sub/wrong.test.yml": "policy: ../p.yaml\ntests:\n  - { name: writing, call: { tool: write }, expect: block }",
};

test.each([
  ["evl", 2, "Did you mean eval?"],
  ["eval missing.yaml", 2, "there is no file missing.yaml"],
  ["eval sub", 2, "sub is a folder"],
  ["eval p.yaml missing.json", 2, "missing.json: no such file"],
  ["eval p.yaml", 2, "standard input holds no call"],
  ["eval p.yaml utf16.json", 2, "UTF-16"],
  ["eval faulty.yaml", 1, "faulty.yaml:1:23"],
  ["eval text.wasm", 1, "damaged, or is not WebAssembly"],
  ["compile p.yaml -o own.wasm", 2, "would replace own.ts"],
  ["compile p.yaml -o p.yaml", 2, "end it with .wasm"],
  ["test faulty.yaml", 1, "this is a policy, not its tests"],
  ["test of-module.yaml", 1, "cannot load `text.wasm`"],
  ["init p.yaml", 2, "already exists"],
  ["init --mcp cat --timeout 2h", 2, "1h at most"],
  ["init --mcp cat>/dev/null --timeout 100ms", 1, "did not list its tools in 0.1 s"],
  ["check p.test.yaml", 2, "p.test.yaml holds tests, not a policy"],
])("`remit %s` ends with %i and says why", (line, status, message) => {
  const result = remit(line.split(" "), { cwd: folderWith(FILES) });
  expect(result.stderr).toContain(message);
  expect(result.stderr).not.toMatch(/^\s+at /m);
  expect(result.status).toBe(status);
});

test("check gives its findings as JSON", () => {
  const { status, stdout } = remit(["check", "faulty.yaml", "--json"], { cwd: folderWith(FILES) });
  expect(JSON.parse(stdout)).toMatchObject({
    ok: false,
    diagnostics: [{ severity: "error", file: "faulty.yaml", line: 1, column: 23, help: "did you mean `action`?" }],
  });
  expect(status).toBe(1);
});

test("test finds files in folders, locates a failure, and joins their coverage", () => {
  const { status, stdout } = remit(["test", "--json"], { cwd: folderWith(FILES) });
  expect(JSON.parse(stdout)).toMatchObject({
    passed: 1,
    failed: 1,
    tests: [{ passed: true }, { file: "sub/wrong.test.yml", line: 3, outcome: { rule: "writes" } }],
    coverage: [{ policy: "p.yaml", rules: 2, untested: [] }],
  });
  expect(status).toBe(1);
});

test("test fails under the least coverage asked for", () => {
  const { status, stdout } = remit(["test", "p.yaml", "--min-coverage", "51"], { cwd: folderWith(FILES) });
  expect(stdout).toContain("1 of 2 rules tested; untested: writes");
  expect(status).toBe(1);
});

test("compile writes a module that decides, and is refused once a bit of its tables is flipped", async () => {
  const cwd = folderWith(FILES);
  const { module } = JSON.parse(remit(["compile", "p.yaml", "--json"], { cwd }).stdout);
  const evaluate = () => remit(["eval", module, '{"tool":"write"}'], { cwd });
  expect(evaluate().stdout).toMatch(/^escalate +writes/);

  const wasm = readFileSync(join(cwd, module));
  wasm[wasm.indexOf((await loadPolicy(join(cwd, "p.yaml"))).info.hash)] ^= 1;
  writeFileSync(join(cwd, module), wasm);
  expect(evaluate()).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("damaged") });
});

test("help reaches a subcommand", () => {
  expect(remit(["help", "approvals", "reject"]).stdout).toMatch(/^Usage: remit approvals reject/);
});
