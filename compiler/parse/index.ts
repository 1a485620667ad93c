// Reads YAML 1.2 into nodes that carry their place in the file.

import { readFileSync } from "node:fs";
import { type ErrorCode, parseAllDocuments, type YAMLError } from "yaml";
import type { Report, SourceFile, Span } from "../source.js";
import { DocumentReader, MAX_DEPTH } from "./document.js";
import type { YamlNode } from "./node.js";

/** Bounds the parser's time and memory. */
export const MAX_FILE_LENGTH = 8 * 1024 * 1024;

const HELP: Partial<Record<ErrorCode, string>> = {
  BAD_ALIAS: 'if this is a pattern, quote it: "*"',
  BAD_DQ_ESCAPE: "in 'single quotes', a backslash stands for itself",
  BAD_SCALAR_START: "put the text in quotes",
  BLOCK_AS_IMPLICIT_KEY: "check the indentation, and put text that holds `: ` in quotes",
  TAB_AS_INDENT: "indent with spaces",
  TAG_RESOLVE_FAILED: "put text that starts with `!` in quotes",
};

/** Reads a UTF-8 file, or reports why it cannot. `namedAt` is where another file names this one. */
export function readSourceFile(path: string, report: Report, namedAt?: Span): SourceFile | undefined {
  try {
    return { name: path, text: new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path)) };
  } catch (error) {
    const span = namedAt ?? { file: { name: path, text: "" }, start: 0, end: 0 };
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") report(span, `\`${path}\` is not UTF-8 text`, "save it as UTF-8");
    else report(span, `cannot read \`${path}\`: ${code === "ENOENT" ? "there is no such file" : message}`);
    return undefined;
  }
}

/** The documents of a file, leaving out empty ones. One that cannot be read is reported and left out too. */
export function parseYaml(source: SourceFile, report: Report): YamlNode[] {
  const file = { name: source.name, text: source.text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n") };
  if (file.text.length > MAX_FILE_LENGTH) {
    report({ file, start: 0, end: 0 }, `the file is over ${MAX_FILE_LENGTH / 1024 / 1024} MiB`);
    return [];
  }
  // The library's own search for repeated keys is quadratic.
  const options = { schema: "core", resolveKnownTags: false, uniqueKeys: false, prettyErrors: false };
  return parseAllDocuments(file.text, options).flatMap(({ contents, errors, warnings }) => {
    const faults = [...errors, ...warnings];
    reportSyntax(faults, file, report);
    if (faults.length > 0 || !contents) return [];
    const reader = new DocumentReader(file, report);
    const node = reader.read(contents);
    return reader.incomplete || node.kind === "null" ? [] : [node];
  });
}

function reportSyntax(faults: YAMLError[], file: SourceFile, report: Report): void {
  // One slip sets off several complaints, so each line gets only its first.
  let lineEnd = -1;
  for (const { code, message, pos } of faults.toSorted((a, b) => a.pos[0] - b.pos[0])) {
    if (pos[0] <= lineEnd) continue;
    const newline = file.text.indexOf("\n", pos[0]);
    lineEnd = newline < 0 ? file.text.length : newline;
    const span = { file, start: pos[0], end: pos[1] };
    if (code === "RESOURCE_EXHAUSTION") report(span, `this is nested more than ${MAX_DEPTH} levels deep`);
    else
      report(
        span,
        `not valid YAML: ${message.replace(/^[A-Z](?=[a-z ])/, (first) => first.toLowerCase())}`,
        HELP[code],
      );
  }
}
