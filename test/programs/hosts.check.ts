// The conformance vectors in every host. It needs chromium, bun, g++ and wabt.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { Miniflare } from "miniflare";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { compile } from "../../compiler/index.js";
import { load } from "../../runtime/load.js";
import { folderWith, remit } from "../support/cli.js";
import { launchChromium } from "./chromium.js";
import { runVectors } from "./run-vectors.js";

const KERNEL = resolve("dist/kernel.wasm");
const REFUND = '{"tool":"issue_refund","args":{"amount":900}}';
const run = (program, args, options) => execFileSync(program, args, { encoding: "utf8", ...options });

let folder;
let vectors;
let expected;
let runner;
let refundDecision;

beforeAll(async () => {
  const { wasm } = await compile("policies/starter.yaml");
  refundDecision = JSON.stringify((await load(wasm)).evaluate(REFUND));
  folder = mkdtempSync(join(tmpdir(), "remit-"));
  writeFileSync(join(folder, "policy.wasm"), wasm);
  remit(["test", resolve("test/cases"), resolve("policies"), "--vectors", "vectors.jsonl"], { cwd: folder });
  vectors = readFileSync(join(folder, "vectors.jsonl"), "utf8");
  const calls = vectors
    .trim()
    .split("\n")
    .map(JSON.parse)
    .filter((vector) => "call" in vector);
  expected = calls.map(({ packed, decision }) => [packed, decision, decision]);
  expect(expected.length).toBeGreaterThan(150);
  const options = { entryPoints: ["test/programs/run-vectors.js"], bundle: true, format: "esm", write: false };
  runner = (await build(options)).outputFiles[0].text;
});

afterAll(() => rmSync(folder, { recursive: true }));

test("Node", async () => {
  expect(await runVectors(new WebAssembly.Module(readFileSync(KERNEL)), vectors)).toEqual(expected);
});

test("workerd", async () => {
  const entry = `import kernel from "./kernel.wasm"; import { runVectors } from "./runner.js";
    export default { fetch: async (request) => Response.json(await runVectors(kernel, await request.text())) };`;
  const workerd = new Miniflare({
    cf: false,
    compatibilityDate: "2026-04-01",
    modules: [
      { type: "ESModule", path: "entry.js", contents: entry },
      { type: "ESModule", path: "runner.js", contents: runner },
      { type: "CompiledWasm", path: "kernel.wasm", contents: readFileSync(KERNEL) },
    ],
  });
  try {
    const response = await workerd.dispatchFetch("http://localhost/", { method: "POST", body: vectors });
    expect(await response.json()).toEqual(expected);
  } finally {
    await workerd.dispose();
  }
});

test("Bun", () => {
  const script = `import { runVectors } from "./test/programs/run-vectors.js";
    const kernel = new WebAssembly.Module(await Bun.file("dist/kernel.wasm").bytes());
    await Bun.write(Bun.stdout, JSON.stringify(await runVectors(kernel, await Bun.stdin.text())));`;
  expect(JSON.parse(run("bun", ["--no-install", "--eval", script], { input: vectors }))).toEqual(expected);
});

test("C++ on WABT's interpreter", () => {
  const files = { "refund.json": REFUND, "large.json": " ".repeat(5 << 20) };
  for (const [index, line] of vectors.trim().split("\n").slice(1).entries()) {
    const { image, call } = JSON.parse(line);
    files[`vector${index}.${image ? "image" : "json"}`] = Buffer.from(image ?? call, "base64");
  }
  const cwd = folderWith(files);
  run("g++", ["-std=c++17", resolve("examples/hosts/remit.cpp"), "-lwabt", "-o", "host"], { cwd });
  const lines = run("./host", [join(folder, "policy.wasm"), ...Object.keys(files)], { cwd });
  const [refund, large, ...answers] = lines.trim().split("\n");
  expect(refund).toContain(refundDecision);
  expect(large).toContain('"code":"too_large"');
  expect(answers).toEqual(expected.map(([packed, decision]) => `${packed} ${decision}`));
});

describe("Chromium", () => {
  let browser;
  let page;

  beforeAll(async () => {
    browser = await launchChromium();
    page = await browser.newPage();
    const files = {
      "/": { path: "examples/hosts/index.html" },
      "/remit.js": { path: "examples/hosts/remit.js" },
      "/policy.wasm": { path: join(folder, "policy.wasm"), contentType: "application/wasm" },
      "/runner.js": { body: runner, contentType: "text/javascript" },
    };
    await page.route("**/*", (route) =>
      route.fulfill(files[new URL(route.request().url()).pathname] ?? { status: 404 }),
    );
    await page.goto("http://localhost/");
  });

  afterAll(() => browser?.close());

  test("the example page", async () => {
    await page.fill("textarea", REFUND);
    await expect.poll(() => page.textContent("output")).toBe(refundDecision);
  });

  test("the vectors, each image in place of a standalone module's own", async () => {
    const answers = await page.evaluate(`(async () => {
      const module = await WebAssembly.compileStreaming(fetch("policy.wasm"));
      return (await import("./runner.js")).runVectors(module, ${JSON.stringify(vectors)});
    })()`);
    expect(answers).toEqual(expected);
  });
});
