// Runs `remit serve`, as a user would.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));

/** @typedef {{ url: string, remit: (...args: string[]) => string, stop: () => Promise<void> }} Gateway */

/**
 * @param {string} folder where the gateway, and each command given to `remit`, runs
 * @param {string[]} serveArguments
 * @returns {Promise<Gateway>}
 */
export async function startGateway(folder, serveArguments) {
  const server = spawn(process.execPath, [CLI, "serve", ...serveArguments, "--port", "0", "--json"], { cwd: folder });
  const errors = server.stderr.toArray();
  const exited = once(server, "exit");
  const { value: firstLine } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  if (!firstLine) throw new Error(`The gateway did not start.\n${(await errors).join("")}`);
  return {
    url: JSON.parse(firstLine).url,
    remit: (...args) => execFileSync(process.execPath, [CLI, ...args], { cwd: folder, encoding: "utf8" }).trim(),
    async stop() {
      server.kill();
      await exited;
    },
  };
}
