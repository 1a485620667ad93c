import { writeFileSync } from "node:fs";
import { whenChanged } from "./cache.mjs";

/** The JSON Schema of a policy for editors, from the grammar that the compiler checks against. */
export function buildEditorSchema() {
  return whenChanged("editor-schema", ["compiler/check/grammar", "compiler/check/values.ts"], async () => {
    const { build } = await import("esbuild");
    const entryPoints = ["compiler/check/grammar/editor-schema.ts"];
    const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
    const { editorSchema } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
    writeFileSync("dist/policy.schema.json", `${JSON.stringify(editorSchema(), null, 2)}\n`);
  });
}
