import { expect, test } from "vitest";
import { folderWith, remit } from "../support/cli.js";
import { HEAP_MIB, PAST_LIMITS } from "./cases.js";

test.each(PAST_LIMITS)("refused by name, in a small heap: %s", (_, refusal, make) => {
  const { args, files, input } = make();
  const env = { NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` };
  const { status, stdout, stderr } = remit(args, { cwd: folderWith(files), input, env });
  expect(stdout + stderr).toMatch(refusal);
  expect(status === 0).toBe(args[0] === "eval");
});
