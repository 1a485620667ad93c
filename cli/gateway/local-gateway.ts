import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Policy } from "../../runtime/policy.js";
import { OBJECTS } from "../../worker/bindings.js";
import type { Variables } from "../../worker/settings.js";
import { packageFile } from "../support/package-file.js";
import { OBJECTS_FOLDER } from "../support/state-contents.js";
import { lockState } from "./state-lock.js";
import { workerFiles } from "./worker-files.js";
import { startWorkerd, type Workerd } from "./workerd.js";

export interface LocalGatewayOptions {
  policy: Policy;
  reset?: boolean;
  variables: Variables;
  stateFolder: string;
  port: number;
}

/**
 * Runs the gateway on workerd, on loopback. The policy's image goes into the prebuilt kernel, so nothing is compiled.
 * A restart with the same policy is no new deployment, so it does not undo a `push`.
 */
export async function startLocalGateway(options: LocalGatewayOptions): Promise<Workerd> {
  const { policy, reset, variables, stateFolder, port } = options;
  // Calls that wait for approval are in it, with nothing redacted.
  const storageFolder = join(stateFolder, OBJECTS_FOLDER);
  if (mkdirSync(storageFolder, { recursive: true, mode: 0o700 }))
    writeFileSync(join(storageFolder, ".gitignore"), "*\n");
  const lock = await lockState(stateFolder);
  try {
    const workerd = await startWorkerd({
      files: workerFiles({ wasm: readFileSync(packageFile("dist/kernel.wasm")), image: policy.image(), reset }),
      variables,
      objects: Object.values(OBJECTS),
      storageFolder,
      port,
      onSpawn: (pid) => lock.noteHolder({ pid }),
    });
    lock.noteHolder({ pid: workerd.pid, port: Number(new URL(workerd.url).port) });
    return { ...workerd, stop: () => workerd.stop().finally(() => lock.release()) };
  } catch (error) {
    lock.release();
    throw error;
  }
}
