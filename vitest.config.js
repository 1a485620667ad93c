import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Many tests start workerd or the CLI. The time-outs only catch hangs; speed is measured in bench/.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
