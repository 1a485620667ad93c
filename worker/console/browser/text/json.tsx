import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { Pager } from "../ui/pager.js";
import { type Field, fieldsOf } from "./json-fields.js";
import { pageOfFields, partOf } from "./json-pages.js";
import { Text, WholeText } from "./text.js";

const LONG_VALUE_LENGTH = 80;
const PREVIEW_FIELDS = 6;
const PREVIEW_VALUE_LENGTH = 40;
const MORE: Field = { path: "", value: "…", isString: true };

/** Every field of a JSON text, with numbers as they were written. */
export function JsonTable({ json }: { json: string }): JSX.Element {
  const [page, setPage] = useState(0);
  const { fields, pages } = useMemo(() => pageOfFields(json, page), [json, page]);
  return (
    <>
      {pages > 1 && <Pager noun="Page" at={page} count={pages} onMove={setPage} />}
      <dl class="fields" key={page}>
        {fields.map(({ path, value, isString }) => (
          <div class={value.length > LONG_VALUE_LENGTH ? "long" : ""}>
            <dt>
              <WholeText of={path || "value"} />
            </dt>
            <dd class={isString ? "" : "literal"}>
              <WholeText of={value} isQuoted={isString} />
            </dd>
          </div>
        ))}
      </dl>
    </>
  );
}

/** One line by which to tell calls apart. Numbers come first, and one that does not fit is left out, never cut. */
export function JsonPreview({ json }: { json: string }): JSX.Element {
  const fields = useMemo(() => previewOf(json), [json]);
  return (
    <span class="preview">
      {fields.map(({ path, value, isString }) => (
        <span>
          <span class="muted">
            <Text of={shortened(path)} />
          </span>{" "}
          <span class={isString ? "" : "literal"}>
            <Text of={isString ? shortened(value) : value.length > PREVIEW_VALUE_LENGTH ? "…" : value} />
          </span>
        </span>
      ))}
    </span>
  );
}

function previewOf(json: string): Field[] {
  const fields: Field[] = [];
  try {
    for (const field of fieldsOf(json)) {
      if (fields.push(fields.length < PREVIEW_FIELDS ? field : MORE) > PREVIEW_FIELDS) break;
    }
  } catch {
    // Search results hold only the start of long arguments, which may end inside a string.
    fields.push(MORE);
  }
  return fields.sort((left, right) => Number(left.isString) - Number(right.isString));
}

function shortened(text: string): string {
  return text.length > PREVIEW_VALUE_LENGTH ? `${partOf(text, 0, PREVIEW_VALUE_LENGTH)}…` : text;
}
