import { Command } from "commander";
import manifest from "../package.json" with { type: "json" };
import { COMMAND_GROUPS } from "./commands.js";
import { ExitStatus } from "./support/failure.js";
import { tolerateClosedOutput } from "./support/output.js";

/** Runs the command that the arguments name. Only that command's code is loaded. */
export async function runProgram(args: string[]): Promise<void> {
  tolerateClosedOutput();
  const program = new Command("remit")
    .description("Policy as code for AI agents' tool calls.")
    .version(manifest.version)
    .enablePositionalOptions()
    .showHelpAfterError("(add --help for usage)")
    .exitOverride((error) => process.exit(error.exitCode === 0 ? ExitStatus.done : ExitStatus.usage));

  // Commander's own `help` stops at the first word, and would not reach `approvals list`.
  if (args[0] === "help" && args.length > 2) return runProgram([...args.slice(1), "--help"]);
  const wanted = args[0] === "help" ? args[1] : args[0];
  for (const [heading, commands] of Object.entries(COMMAND_GROUPS)) {
    for (const [name, { summary, load }] of Object.entries(commands)) {
      const command = program.command(name).summary(summary).description(summary).helpGroup(`${heading}:`);
      if (name === wanted) (await load()).define(command);
    }
  }
  await program.parseAsync(args, { from: "user" });
}
