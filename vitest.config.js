import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  test: {
    // `npm test` needs only Node. The checks in test/programs need a browser and other engines.
    include: [mode === "programs" ? "test/programs/*.check.ts" : "test/**/*.test.ts"],
    // Many tests start workerd or the CLI. The time-outs only catch hangs; speed is measured in bench/.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
