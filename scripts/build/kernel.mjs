import { whenChanged } from "./cache.mjs";

/** The kernel without a policy, into which any image loads. */
export function buildKernel() {
  return whenChanged("kernel", ["assembly"], async () => {
    const asc = await import("assemblyscript/asc");
    const options = ["assembly/kernel.ts", "--config", "assembly/asconfig.json", "--outFile", "dist/kernel.wasm"];
    const { error } = await asc.main(options, { stderr: process.stderr });
    if (error) throw error;
  });
}
