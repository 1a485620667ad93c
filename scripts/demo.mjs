// Compiles the example policy, then decides the same calls in Node and in workerd, Cloudflare's Workers runtime.
// Then it puts the gateway before a sample refund API.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "remit-policy";
import { compile } from "remit-policy/compiler";
import { showDecisions } from "./demo/decisions.mjs";
import { startGateway } from "./demo/gateway.mjs";
import { showRefunds } from "./demo/refunds.mjs";
import { startShop } from "./demo/shop.mjs";

const POLICY = "policies/support.yaml";

console.log(`Compiling ${POLICY}…`);
const { wasm } = await compile(POLICY);
const policy = await load(wasm);
console.log(`${policy.info.rules.length} rules became a WASM module of ${Math.ceil(wasm.length / 1024)} KB.\n`);

const folder = mkdtempSync(join(tmpdir(), "remit-demo-"));
const shop = await startShop();
try {
  writeFileSync(join(folder, "policy.wasm"), wasm);
  const gateway = await startGateway(folder, ["policy.wasm", "--upstream", shop.url]);
  try {
    await showDecisions(policy, gateway);
    await showRefunds(gateway, shop, folder);
  } finally {
    await gateway.stop();
  }
} finally {
  shop.stop();
  rmSync(folder, { recursive: true, force: true });
}
console.log(`\nNext: read ${POLICY}, or start your own with \`npx remit init\`.`);
