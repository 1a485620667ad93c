import type { JSX } from "preact";
import { JsonPreview } from "../text/json.js";
import { Code } from "../text/text.js";

/** Names, in a dialog, the call that it is about. */
export function CallRecap({ tool, args }: { tool: string; args?: string }): JSX.Element {
  return (
    <p class="recap">
      <Code of={tool} />
      {args && <JsonPreview json={args} />}
    </p>
  );
}
