import type { Command } from "commander";
import type { Change, Doubt, SettingChange } from "../../compiler/analysis/diff/change.js";
import { diffPolicies, type PolicyDiff } from "../../compiler/analysis/diff/index.js";
import { namedRules } from "../../compiler/analysis/wording.js";
import type { Decision } from "../../runtime/decision.js";
import { colorAction, colors } from "../support/color.js";
import { examples } from "../support/examples.js";
import { markFailed } from "../support/failure.js";
import { print } from "../support/output.js";
import { readYamlPolicy } from "../support/policy-file.js";
import { counted, printable } from "../support/text.js";

interface Options {
  json?: boolean;
  strict?: boolean;
}

const SUMMARIES: Record<PolicyDiff["verdict"], string> = {
  equivalent: "every call is treated as before",
  stricter: "nothing is let through that was not before",
  looser: "more is let through than before",
  both: "looser in some ways and stricter in others",
  "cannot decide": "some calls may have changed, though no example was found",
};

const HEADINGS = {
  looser: () => colors.red("Looser"),
  both: () => colors.yellow("Looser or stricter"),
  stricter: () => colors.green("Stricter"),
  neither: () => "Also changed",
};

export function define(command: Command): void {
  command
    .argument("<old>", "the YAML policy as it was")
    .argument("<new>", "the YAML policy as it will be")
    .option("--strict", "fail unless the new policy is proved equivalent or stricter")
    .option("--json", "print the changes as JSON")
    .addHelpText(
      "after",
      examples("remit diff old.yaml policy.yaml", "remit diff old.yaml policy.yaml --strict --json"),
    )
    .action(diff);
}

async function diff(oldPath: string, newPath: string, { json, strict }: Options): Promise<void> {
  const found = diffPolicies(await readYamlPolicy(oldPath), await readYamlPolicy(newPath));
  if (strict && found.verdict !== "equivalent" && found.verdict !== "stricter") markFailed();
  print(json ? asJson(found) : asLines(found).join("\n"));
}

/** Calls are kept as text, since their numbers may have more digits than JavaScript's. */
function asJson({ changes, ...rest }: PolicyDiff): string {
  const items = changes.map(({ call, ...change }) => `\n    {"call":${call},${JSON.stringify(change).slice(1)}`);
  return `${JSON.stringify(rest, null, 2).slice(0, -2)},\n  "changes": [${items}${items.length > 0 ? "\n  " : ""}]\n}`;
}

function asLines({ verdict, changes, settings, doubts, abridged }: PolicyDiff): string[] {
  const sections = Object.entries(HEADINGS).flatMap(([direction, heading]) => {
    const isHere = (item: Pick<SettingChange, "direction">) => item.direction === direction;
    const lines = [
      ...changes.filter(isHere).flatMap(changeLines),
      ...settings.filter(isHere).map(({ subject, description }) => printable(`${subject}: ${description}`)),
    ];
    return lines.length > 0 ? [colors.bold(heading()), ...lines.map((line) => `  ${line}`), ""] : [];
  });
  if (doubts.length > 0) sections.push(colors.bold("Cannot decide"), ...doubts.map(doubtLine), "");
  if (abridged.length > 0) sections.push(`Further changes are not shown for ${counted(abridged.length, "tool")}.`, "");
  return [...sections, `${colors.bold(verdict)}: ${SUMMARIES[verdict]}`];
}

function changeLines({ call, before, after, note }: Change): string[] {
  const outcome = ({ action, rule, code }: Decision) =>
    `${colorAction(action)} (${printable(rule ?? code)}${code === "cannot_tell" ? `, ${code}` : ""})`;
  return [`${outcome(before)} → ${outcome(after)}${note ? `: ${printable(note)}` : ""}`, `  ${printable(call)}`];
}

function doubtLine({ direction, tool, rules, cause }: Doubt): string {
  const where = rules.length > 0 ? namedRules(rules.map((id) => ({ id }))) : "its schema";
  return printable(`  whether calls of \`${tool}\` not shown here are ${direction}, under ${where}: ${cause}`);
}
