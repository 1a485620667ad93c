import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readPolicy } from "../../compiler/check/index.js";
import { stringify } from "./json.js";

/** Checks generated layers, by way of files in `folder`. */
export function checkLayers(layers, folder) {
  const paths = layers.map((layer, index) => {
    const path = join(folder, `layer-${index}.yaml`);
    writeFileSync(path, stringify({ extends: index > 0 ? [`./layer-${index - 1}.yaml`] : undefined, ...layer }));
    return path;
  });
  return readPolicy(paths.at(-1));
}
