// Several real processes on one state folder, as a coding agent's hooks are.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openGuard, verifyExport } from "../../runtime/node/index.js";
import { policyFrom } from "../support/policy.js";
import { shop, times } from "./suite/world.js";

const policy = policyFrom(shop({ limits: [{ id: "cap", tool: "refund", sum: "args.amount", max: 1000 }] }));
const dist = (name) => JSON.stringify(new URL(`../../dist/${name}`, import.meta.url).href);

const PROGRAM = `
  import { appendFileSync, readFileSync } from "node:fs";
  import { load } from ${dist("index.js")};
  import { openGuard } from ${dist("node.js")};
  const [session, hang] = process.argv.slice(1);
  const policy = await load(readFileSync(new URL(${dist("kernel.wasm")})), readFileSync("image"));
  async function refund(args) {
    appendFileSync("paid", args.case + "\\n");
    if (hang) await new Promise(() => console.log("paying"));
  }
  const guard = await openGuard({ policy, state: "state", tools: { refund } });
  const calls = Array.from({ length: hang ? 1 : 40 }, (_, id) => ({ tool: "refund", args: { case: id, amount: 40 }, context: { session } }));
  const results = await Promise.all(calls.map((call) => guard.call(call)));
  await guard.close();
  console.log(JSON.stringify(results.map(({ decision }) => decision.code)));
`;

function workplace() {
  const cwd = mkdtempSync(join(tmpdir(), "remit-processes-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFileSync(join(cwd, "image"), policy.image());
  return {
    start: (...args) =>
      spawn(process.execPath, ["--input-type=module", "-e", PROGRAM, ...args], {
        cwd,
        stdio: ["ignore", "pipe", "inherit"],
      }),
    paid: () => readFileSync(join(cwd, "paid"), "utf8").trim().split("\n"),
    async open() {
      const guard = await openGuard({ policy, state: join(cwd, "state") });
      onTestFinished(() => guard.close());
      return guard;
    },
  };
}

test("processes that race on a new folder pay each case once, within the cap, on one record", async () => {
  const { start, paid, open } = workplace();
  const outputs = await times(4, (index) => start(`s${index % 2}`).stdout.toArray());
  const codes = outputs.flatMap((chunks) => JSON.parse(chunks.join("")));
  expect(new Set(codes)).toEqual(new Set(["matched", "limit_exceeded"]));
  expect([paid().length, new Set(paid()).size]).toEqual([25, 25]);
  const guard = await open();
  const { publicKey } = await guard.operate("status");
  expect(await verifyExport(await guard.operate("audit.export"), publicKey)).toMatchObject({ ok: true, sessions: 2 });
});

test("a call whose process is killed is unknown at once", async () => {
  const { start, paid, open } = workplace();
  const child = start("s1", "hang");
  await once(child.stdout, "data");
  child.kill("SIGKILL");
  await once(child, "exit");
  const guard = await open();
  expect((await guard.operate("unknowns.list")).unknowns).toMatchObject([{ tool: "refund", session: "s1" }]);
  expect((await guard.call({ tool: "refund", args: { case: 0, amount: 40 } })).decision.code).toBe("outcome_unknown");
  expect(paid()).toEqual(["0"]);
});
