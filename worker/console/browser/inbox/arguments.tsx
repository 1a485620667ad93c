import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { JsonTable } from "../text/json.js";
import { asciiJson } from "../text/reveal.js";
import { WholeText } from "../text/text.js";
import { Card, Empty } from "../ui/parts.js";

export function Arguments({ id, json }: { id: string; json?: string }): JSX.Element {
  const [isRaw, setIsRaw] = useState(false);
  const raw = useMemo(() => (isRaw && json ? asciiJson(json) : undefined), [isRaw, json]);
  if (json === undefined) {
    return (
      <Card title="Exact call">
        <Empty title="No longer kept">The trace has the call, with its secrets redacted.</Empty>
      </Card>
    );
  }
  const tools = (
    <span class="row">
      <button type="button" class="small quiet" aria-pressed={isRaw} onClick={() => setIsRaw(!isRaw)}>
        JSON
      </button>
      <button type="button" class="small quiet" onClick={() => download(`${id}.json`, json)}>
        Download
      </button>
    </span>
  );
  return (
    <Card title="Exact call" aside={tools}>
      <div class="exact">
        {raw ? (
          <code class="raw">
            <WholeText of={raw} />
          </code>
        ) : (
          <JsonTable json={json} />
        )}
      </div>
    </Card>
  );
}

function download(fileName: string, json: string): void {
  const href = URL.createObjectURL(new Blob([json], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}
