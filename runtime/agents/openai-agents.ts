// OpenAI Agents.

import { RefusedError } from "./call.js";
import { type GuardedOptions, runGuarded } from "./run.js";

/** Some of the `RunContext` that the SDK passes to `execute`. */
interface RunContext {
  context: unknown;
}

/**
 * The `execute` for the SDK's `tool()`. A finished tool cannot be wrapped instead, because it turns its errors into
 * ordinary text, which the guard would take for success.
 */
export function guardAgentTool<Args, Context extends RunContext, Details>(
  name: string,
  options: GuardedOptions<Context | undefined>,
  execute?: (args: Args, context?: Context, details?: Details) => unknown,
): (args: Args, context?: Context, details?: Details) => Promise<unknown> {
  if (!execute && "guard" in options) throw new TypeError(`With a guard, ${name} needs a function to run.`);
  return async (args, sdk, details) => {
    try {
      return await runGuarded(options, { tool: name, args, sdk }, () => execute?.(args, sdk, details));
    } catch (error) {
      // The SDK would answer a thrown error by telling the model to try again.
      if (error instanceof RefusedError) return error.message;
      throw error;
    }
  };
}
