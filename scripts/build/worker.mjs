import { mkdirSync, writeFileSync } from "node:fs";
import { whenChanged } from "./cache.mjs";
import { bundleConsole } from "./console.mjs";

const INPUTS = ["assembly/layout", "runtime", "worker", "package-lock.json", "scripts/build"];
const DEFAULT_POLICY = "policies/support.yaml";

/** The gateway as one module, with its dependencies inside, so that neither Wrangler nor workerd resolves any. */
export function buildWorker() {
  return whenChanged("worker", INPUTS, async () => {
    const { build } = await import("esbuild");
    await build({
      entryPoints: ["worker/index.ts"],
      outfile: "dist/worker.js",
      bundle: true,
      format: "esm",
      target: "es2023",
      conditions: ["workerd"],
      define: { CONSOLE_BUILD: JSON.stringify(await bundleConsole()) },
      external: ["cloudflare:workers", "node:*"],
    });
  });
}

/** What wrangler.toml deploys: the gateway with the policy that `REMIT_POLICY` names. */
export async function buildDeployment() {
  const { compile } = await import("../../dist/compiler.js");
  const { wasm } = await compile(process.env.REMIT_POLICY ?? DEFAULT_POLICY);
  const entry = `import { createGateway } from "../../dist/worker.js";
import module from "./policy.wasm";

const gateway = createGateway({ module, deploymentId: "${new Date().toISOString()}" });
export const { Session, Ledger, Control } = gateway;
export default { fetch: gateway.fetch };
`;
  mkdirSync(".wrangler/gateway", { recursive: true });
  writeFileSync(".wrangler/gateway/policy.wasm", wasm);
  writeFileSync(".wrangler/gateway/index.js", entry);
}
