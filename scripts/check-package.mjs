// Runs test/package/*.check.ts, which install the package as users do, and so need the npm registry.

import { startVitest } from "vitest/node";

const vitest = await startVitest("test", [], { run: true, include: ["test/package/*.check.ts"] });
await vitest.close();
