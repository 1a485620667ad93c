/** The end of a command's `--help`, for `addHelpText("after", …)`. */
export function examples(...commandLines: string[]): string {
  return `\nExamples:\n${commandLines.map((line) => `  ${line}`).join("\n")}`;
}
