import type { ComponentChildren, JSX } from "preact";

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** `main` takes the spare width, and `action` has no visible title. */
  kind?: "number" | "main" | "action";
}

/** On a phone each row becomes a block, and each cell shows its column's title. */
export function Table<Row>({ rows, columns }: { rows: Row[]; columns: Column<Row>[] }): JSX.Element {
  return (
    <table>
      <thead>
        <tr>
          {columns.map(({ title, kind }) => (
            <th scope="col" class={kind}>
              <span class={kind === "action" ? "spoken" : ""}>{title}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {columns.map(({ title, kind, cell }) => (
              <td class={kind} data-title={title}>
                <div>{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
