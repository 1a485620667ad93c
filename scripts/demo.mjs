// Compiles the example policy, then decides the same calls in Node and in workerd, Cloudflare's Workers runtime.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "remit-policy";
import { compile } from "remit-policy/compiler";
import { showDecisions } from "./demo/decisions.mjs";
import { startGateway } from "./demo/gateway.mjs";

const POLICY = "policies/support.yaml";

console.log(`Compiling ${POLICY}…`);
const { wasm } = await compile(POLICY);
const policy = await load(wasm);
console.log(`${policy.info.rules.length} rules became a WASM module of ${Math.ceil(wasm.length / 1024)} KB.\n`);

const folder = mkdtempSync(join(tmpdir(), "remit-demo-"));
try {
  writeFileSync(join(folder, "policy.wasm"), wasm);
  const gateway = await startGateway(folder, ["policy.wasm"]);
  try {
    await showDecisions(policy, gateway);
  } finally {
    await gateway.stop();
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
console.log(`\nNext: read ${POLICY}, or start your own with \`npx remit init\`.`);
