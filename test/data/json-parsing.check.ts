// JSONTestSuite's documents, each as the value of an argument.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { policyFrom } from "../support/policy.js";

test("documents are accepted or refused as marked, apart from repeated keys", () => {
  const policy = policyFrom({ rules: [{ tool: "t", action: "allow" }] });
  const lines = readFileSync(join(process.env.REMIT_DATA, "json-parsing.jsonl"), "utf8").trim().split("\n");
  const differing = lines.flatMap((line) => {
    const { name, expect: marked, base64 } = JSON.parse(line);
    const pieces = [Buffer.from('{"tool":"t","args":{"v":'), Buffer.from(base64, "base64"), Buffer.from("}}")];
    const { action } = policy.evaluate(Buffer.concat(pieces));
    return (action === "allow") === (marked === "reject") ? [name] : [];
  });
  expect(lines).toHaveLength(123);
  expect(differing.sort()).toEqual(["y_object_duplicated_key.json", "y_object_duplicated_key_and_value.json"]);
});
