import type { Command } from "commander";
import { STAFF } from "../../runtime/guard/operations/fields.js";
import { rethrowAsFailure } from "../operate/command.js";
import { addTargetOptions, type TargetOptions, withTarget } from "../operate/target.js";
import { examples } from "../support/examples.js";
import { UsageError } from "../support/failure.js";
import { print } from "../support/output.js";

/** With `--state`, the browser's credential is made here, and must last a working day. */
const SIGNED_IN_MS = 12 * 3_600_000;

export function define(command: Command): void {
  addTargetOptions(command)
    .description("Print a link that signs one browser in to a gateway's console. It works once, within an hour.")
    .addHelpText(
      "after",
      examples(
        "remit console --as dana --as-group finance",
        "remit console --url https://remit.example --token $TOKEN",
      ),
    )
    .action(printLink);
}

async function printLink(options: TargetOptions): Promise<void> {
  await withTarget({ ...options, roles: STAFF, lifetimeMs: SIGNED_IN_MS }, async (target) => {
    if (!target.consoleLink) {
      throw new UsageError(
        "only a gateway has a console",
        "for a local guard, use `remit status` and `remit approvals list`",
      );
    }
    print(await target.consoleLink());
  }).catch(rethrowAsFailure);
}
