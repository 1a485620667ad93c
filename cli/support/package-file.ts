import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** The path of a file that ships with Remit, such as `policies/starter.yaml`. */
export function packageFile(path: string): string {
  return join(dirname(createRequire(import.meta.url).resolve("remit-policy/package.json")), path);
}
