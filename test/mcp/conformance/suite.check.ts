// `npm run test:conformance`: each check of the official suite that a server passes, it must pass behind the gateway.

import { execFile } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { afterAll, beforeAll, expect, test } from "vitest";
import { folderWith } from "../../support/cli.js";
import { startGateway } from "../../support/gateway.js";
import { serve } from "../serve.mjs";
import { conformanceServer } from "./server.mjs";

const POLICY = `
tools:
  "*": { class: observe }
  resources/read: { class: observe }
  prompts/get: { class: observe }
rules: [{ class: observe, action: allow }]
`;
const SUITE = join(import.meta.dirname, "node_modules/@modelcontextprotocol/conformance/dist/index.js");

/** So that a broken server cannot make the comparison empty. */
const FEWEST_PASSES = { "2025-11-25": 80, "2026-07-28": 160 };

/** One for each way, so that both can run at once. */
let servers;
let gateway;
let door;

beforeAll(async () => {
  const start = () => serve(conformanceServer, { stateless: true });
  servers = { direct: await start(), guarded: await start() };
  gateway = await startGateway(POLICY, { upstream: [servers.guarded.url], kind: ["mcp"] });
  const authorization = `Bearer ${await gateway.token()}`;
  // The suite cannot send a credential, so this adds one and changes nothing else.
  door = createServer((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, authorization } };
    const onward = request(gateway.url + incoming.url, options, (response) => {
      pipeline(response, outgoing.writeHead(response.statusCode, response.headers), () => {});
    });
    pipeline(incoming, onward, () => {});
  });
  await once(door.listen(0, "127.0.0.1"), "listening");
});

afterAll(async () => {
  door.close().closeAllConnections();
  await Promise.all([gateway.stop(), servers.direct.stop(), servers.guarded.stop()]);
});

/** Each check's outcome, under its scenario and id. */
async function checksOf(url, version) {
  const folder = folderWith();
  const args = ["--import", join(import.meta.dirname, "without-glob.mjs"), SUITE, "server", "--url", url];
  // Its exit status only says that something failed.
  await new Promise((resolve) =>
    execFile(
      process.execPath,
      [...args, "--requirements", version, "-o", folder],
      { timeout: 100_000, maxBuffer: 1 << 26 },
      resolve,
    ),
  );
  return readdirSync(folder).flatMap((run) =>
    JSON.parse(readFileSync(join(folder, run, "checks.json"), "utf8")).map(({ id, name, status, errorMessage }) => ({
      check: `${run.replace(/^server-|-\d{4}-\d\d-\d\dT.*/g, "")}: ${id} ${name}`,
      status,
      errorMessage,
    })),
  );
}

test.each(Object.keys(FEWEST_PASSES))("%s", async (version) => {
  const urls = [servers.direct.url, `http://127.0.0.1:${door.address().port}/mcp`];
  const [direct, guarded] = await Promise.all(urls.map((url) => checksOf(url, version)));
  const passed = direct.filter(({ status }) => status === "SUCCESS");
  const lost = passed.flatMap(({ check }) => {
    const [before, after] = [passed, guarded].map((checks) => checks.filter((other) => other.check === check));
    const passes = after.filter(({ status }) => status === "SUCCESS").length;
    return passes < before.length
      ? [`${check}: ${after.find(({ status }) => status !== "SUCCESS")?.errorMessage}`]
      : [];
  });
  console.log(
    `${version}: ${passed.length} checks pass directly, and ${passed.length - lost.length} of them through the gateway.`,
  );
  expect(passed.length).toBeGreaterThanOrEqual(FEWEST_PASSES[version]);
  expect(lost).toEqual([]);
});
