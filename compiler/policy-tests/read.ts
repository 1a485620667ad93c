// From a `NAME.test.yaml` file to suites of tests, or to every mistake in it.

import { dirname, isAbsolute, join } from "node:path";
import { checkPolicy } from "../check/index.js";
import { checkShape } from "../check/shape.js";
import { keySpan, textOf } from "../check/values.js";
import { collectErrors, PolicyError, placeOf } from "../diagnostic.js";
import { parseYaml, readSourceFile } from "../parse/index.js";
import { child, itemsOf, toJsonText, type YamlNode } from "../parse/node.js";
import type { Report } from "../source.js";
import { readExpectation } from "./expectation.js";
import type { CallTest, Suite } from "./model.js";
import { overlay } from "./overlay.js";
import { testDocument } from "./schema.js";

/** Throws `PolicyError`. A policy in a file of its own is named, not read. */
export function readTestFile(path: string): Suite[] {
  return collectErrors((report) => {
    const file = readSourceFile(path, report);
    if (!file) return [];
    let isFaulty = false;
    const documents = parseYaml(file, (...mistake) => {
      isFaulty = true;
      report(...mistake);
    });
    if (documents.length === 0 && !isFaulty) report({ file, start: 0, end: 0 }, `\`${path}\` holds no tests`);
    return documents.flatMap((document) => readSuite(document, report) ?? []);
  });
}

function readSuite(document: YamlNode, report: Report): Suite | undefined {
  if (child(document, "rules") && !child(document, "tests")) {
    report(keySpan(document, "rules"), "this is a policy, not its tests", "tests go in NAME.test.yaml, beside it");
    return undefined;
  }
  if (!checkShape(testDocument, document, report)) return undefined;
  const tests = itemsOf(child(document, "tests")).map((test) => readCallTest(test, document, report));
  const policy = readPolicyOf(document, report);
  return policy && { ...policy, tests };
}

function readPolicyOf(document: YamlNode, report: Report): Omit<Suite, "tests"> | undefined {
  const node = child(document, "policy") as YamlNode;
  if (node.kind === "text") {
    const path = isAbsolute(node.value) ? node.value : join(dirname(node.span.file.name), node.value);
    const isModule = /\.wasm$/i.test(path);
    return isModule || readSourceFile(path, report, node.span) ? { policy: path, policyName: path } : undefined;
  }
  try {
    return { policy: checkPolicy(node), policyName: placeOf(keySpan(document, "policy")).replace(/:\d+$/, "") };
  } catch (error) {
    if (!(error instanceof PolicyError)) throw error;
    for (const { span, message, help } of error.diagnostics) report(span, message, help);
    return undefined;
  }
}

function readCallTest(test: YamlNode, document: YamlNode, report: Report): CallTest {
  const call = child(test, "call") as YamlNode;
  return {
    kind: "call",
    name: textOf(child(test, "name"))?.text ?? "",
    span: test.span,
    call: call.kind === "text" ? call.value : toJsonText(withContext(call, child(document, "context"))),
    expect: readExpectation(child(test, "expect") as YamlNode, report),
  };
}

function withContext(call: YamlNode, shared: YamlNode | undefined): YamlNode {
  if (!shared || call.kind !== "map") return call;
  const value = overlay([shared, child(call, "context")]) ?? shared;
  return { ...call, entries: new Map(call.entries).set("context", { keySpan: value.span, value }) };
}
