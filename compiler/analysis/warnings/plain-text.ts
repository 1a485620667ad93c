// Commands, queries, paths and URLs that are tested as plain text. They are known by the field's name, or for
// queries and URLs by the text that is looked for.

import type { Diagnostic } from "../../diagnostic.js";
import { fieldName } from "../../field.js";
import type { Test, TextPattern } from "../../model.js";
import { type FieldCondition, leafTests } from "./field-tests.js";

interface Language {
  noun: string;
  /** Tested on the last word of the field's name, and on a pattern's text. */
  isSpokenIn(word: string, text: string): boolean;
  danger: string;
  /** Without an operand where the pattern looks for nothing that the test can. */
  betterTest(pattern: TextPattern): [test: string, operand?: string];
}

const SQL_VERB = /\b(select|insert|update|delete|drop|alter|truncate|create|grant)\b/i;

const EXAMPLES: Record<string, string> = { command: "git push", host: "acme.example" };

const LANGUAGES: Language[] = [
  {
    noun: "a shell command",
    isSpokenIn: (word) => /^(commands?|cmd|commandline)$/.test(word),
    danger: "plain text misses a second command or other spacing, and fires on quoted words",
    betterTest: (pattern) => ["command", /\b[a-z][\w-]*( [\w-]+)*/.exec(literalOf(pattern))?.[0]],
  },
  {
    noun: "SQL",
    isSpokenIn: (word, text) => word === "sql" || (/^(query|queries|statements?)$/.test(word) && SQL_VERB.test(text)),
    danger: "plain text misses a second statement, a comment or another letter case",
    betterTest: (pattern) => {
      const verb = SQL_VERB.exec(literalOf(pattern))?.[0].toLowerCase() ?? "select";
      return ["sql", verb === "select" ? "read" : verb];
    },
  },
  {
    noun: "a URL",
    isSpokenIn: (word, text) => /^(urls?|uri|href)$/.test(word) || /^https?:\/\/\w/.test(text),
    danger: "plain text takes `acme.example.evil.example` or `acme.example@evil.example` for `acme.example`",
    betterTest: (pattern) => {
      const text = literalOf(pattern);
      if (/^https?:\/\/[^/]+\/[\w/.-]+$/.test(text)) return ["url", `${text.replace(/\/$/, "")}/**`];
      return ["host", /[\w-]+(\.[\w-]+)+/.exec(text)?.[0]];
    },
  },
  {
    noun: "a path",
    isSpokenIn: (word) => /^(paths?|files?|file(name|path)s?|dir|directory|folder|cwd)$/.test(word),
    danger: "plain text is fooled by `..`, `./` and repeated slashes",
    betterTest: ({ kind, text }) => {
      if (kind === "matches") return ["glob", "src/**"];
      if (kind === "startsWith") return ["glob", `${text.replace(/\/$/, "")}/**`];
      return [
        "glob",
        text.includes("/") ? `**/${text.replace(/^\/|\/$/g, "")}/**` : `*${text}${kind === "contains" ? "*" : ""}`,
      ];
    },
  },
];

/** The fields to which some test that understands its text is applied. */
export function understoodFields(conditions: FieldCondition[]): Set<string> {
  const understands = (leaf: Test) => "patterns" in leaf && leaf.kind !== "text";
  return new Set(
    conditions.filter(({ test }) => leafTests(test).some(understands)).map(({ field }) => fieldName(field)),
  );
}

/**
 * `conditions` are those of one rule. A plain test is let be beside one that understands the same field, and where
 * other rules understand the field but no such test could look for the same thing.
 */
export function plainTextWarnings(conditions: FieldCondition[], understoodElsewhere: Set<string>): Diagnostic[] {
  const understood = understoodFields(conditions);
  return conditions.flatMap(({ field, test }): Diagnostic[] => {
    const plain = leafTests(test).find((leaf) => leaf.kind === "text");
    const pattern = plain?.patterns[0];
    const name = fieldName(field);
    if (!plain || !pattern || field.root !== "args" || understood.has(name)) return [];
    const key = String(field.steps.findLast((step) => typeof step === "string"));
    const word = key
      .replace(/^(file)_?(name)/i, "$1name")
      .split(/[-_]|(?<=[a-z])(?=[A-Z])/)
      .at(-1)
      ?.toLowerCase();
    const language = LANGUAGES.find(({ isSpokenIn }) => isSpokenIn(word ?? "", literalOf(pattern)));
    if (!language) return [];
    const [better, sought] = language.betterTest(pattern);
    if (sought === undefined && understoodElsewhere.has(name)) return [];
    const operand = sought ?? EXAMPLES[better] ?? "";
    const help = `write \`${name}: { ${better}: ${/^\w[\w ./-]*$/.test(operand) ? operand : JSON.stringify(operand)} }\`; ${language.danger}`;
    return [
      {
        severity: "warning",
        span: plain.span,
        message: `\`${name}\` is ${language.noun}, but is tested as plain text`,
        help,
      },
    ];
  });
}

/** Roughly, the text that a pattern looks for. */
function literalOf({ kind, text }: TextPattern): string {
  if (kind !== "matches") return text;
  return text
    .replace(/\\s[+*]?/g, " ")
    .replace(/\\[a-z]|[$^]/gi, "")
    .replaceAll("\\", "");
}
