// The Vercel AI SDK, versions 6 and 7.

import { type GuardedOptions, runGuarded } from "./run.js";

/** Some of what the SDK passes to `execute`. */
interface ExecutionOptions {
  toolCallId: string;
  messages: unknown[];
  [other: string]: unknown;
}

interface AiTool {
  type?: string;
  execute?: (input: never, options: never) => unknown;
}

/** The same tools, each judged under its key's name. A refusal is thrown, and the SDK gives its message to the model. */
export function guardAiTools<Tools extends Record<string, AiTool>>(
  tools: Tools,
  options: GuardedOptions<ExecutionOptions>,
): Tools {
  const guarded = Object.entries(tools).map(([name, tool]) => {
    if (!tool.execute && ("guard" in options || tool.type === "provider")) {
      throw new TypeError(`The tool ${name} has no \`execute\`, so it would run where Remit cannot stop it.`);
    }
    const execute = (args: unknown, sdk: ExecutionOptions): Promise<unknown> =>
      runGuarded(options, { tool: name, args, sdk }, () => finalOutput(tool.execute?.(args as never, sdk as never)));
    return [name, { ...tool, execute }];
  });
  return Object.fromEntries(guarded);
}

/** A tool that streams has not finished until its last output. */
async function finalOutput(output: unknown): Promise<unknown> {
  if (!(Symbol.asyncIterator in Object(output))) return output;
  let last: unknown;
  for await (const item of output as AsyncIterable<unknown>) last = item;
  return last;
}
