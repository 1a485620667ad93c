// The shape of one document in a `NAME.test.yaml` file. It is closed, so that a misspelt key cannot weaken a test.

import * as z from "zod";

const anyMap = z.record(z.string(), z.unknown());

const expectation = z.strictObject({
  action: z.string().optional(),
  rule: z.string().nullable().optional(),
  code: z.string().optional(),
  field: z.string().optional(),
  reason: z.string().optional(),
});

const call = z.strictObject({
  tool: z.string(),
  args: z.unknown().optional(),
  context: z.unknown().optional(),
  facts: z.unknown().optional(),
  history: z.unknown().optional(),
});

const test = z.strictObject({
  name: z.string(),
  call: z.union([z.string(), call]),
  expect: z.union([z.string(), expectation]),
});

export const testDocument = z.strictObject({
  policy: z.union([z.string(), anyMap]),
  /** A place for YAML anchors. Nothing reads it. */
  fixtures: z.unknown().optional(),
  context: anyMap.optional(),
  tests: z.array(test).min(1),
});
