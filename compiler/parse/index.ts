// Reads YAML 1.2 into nodes that carry their place in the file.

import { readFileSync, statSync } from "node:fs";
import { asParsed, type Report, type SourceFile, type Span } from "../source.js";
import { DocumentReader } from "./document.js";
import type { YamlNode } from "./node.js";
import { validDocuments } from "./syntax.js";

/** Bounds the parser's time and memory. */
export const MAX_FILE_LENGTH = 8 * 1024 * 1024;

const tooLarge = (name: string) => `\`${name}\` is over ${MAX_FILE_LENGTH / 1024 / 1024} MiB`;

/** Reads a UTF-8 file, or reports why it cannot. `namedAt` is where another file names this one. */
export function readSourceFile(path: string, report: Report, namedAt?: Span): SourceFile | undefined {
  const span = namedAt ?? { file: { name: path, text: "" }, start: 0, end: 0 };
  const reportEncoding = () => void report(span, `\`${path}\` is not UTF-8 text`, "save it as UTF-8");
  try {
    if (statSync(path).size > MAX_FILE_LENGTH) return void report(span, tooLarge(path));
    const text = new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path));
    return text.includes("\0") ? reportEncoding() : { name: path, text };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ERR_ENCODING_INVALID_ENCODED_DATA") return reportEncoding();
    return void report(span, `cannot read \`${path}\`: ${code === "ENOENT" ? "there is no such file" : message}`);
  }
}

/** The documents of a file, leaving out empty ones. One that cannot be read is reported and left out too. */
export function parseYaml(source: SourceFile, report: Report): YamlNode[] {
  const file = { name: source.name, text: asParsed(source.text) };
  if (file.text.length > MAX_FILE_LENGTH) {
    report({ file, start: 0, end: 0 }, tooLarge(file.name));
    return [];
  }
  const fence = /^\s*(?=```)/.exec(file.text)?.[0].length;
  if (fence !== undefined) {
    report(
      { file, start: fence, end: fence + 3 },
      "this is a Markdown code fence",
      "remove it, and the one that closes it",
    );
    return [];
  }
  return validDocuments(file, report).flatMap(({ contents }) => {
    if (!contents) return [];
    const reader = new DocumentReader(file, report);
    const node = reader.read(contents);
    return reader.incomplete || node.kind === "null" ? [] : [node];
  });
}
