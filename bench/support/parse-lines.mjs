// The yardstick for `remit eval`: parses each line of a file and prints a fixed result, in batches. It decides nothing.

import { once } from "node:events";
import { createReadStream } from "node:fs";

const RESULT = '{"action":"allow","rule":"r1","code":"matched","reason":"Allowed by rule r1."}\n';

let rest = "";
for await (const chunk of createReadStream(process.argv[2], { encoding: "utf8" })) {
  const lines = (rest + chunk).split("\n");
  rest = lines.pop();
  let output = "";
  for (const line of lines) if (JSON.parse(line).tool) output += RESULT;
  if (!process.stdout.write(output)) await once(process.stdout, "drain");
}
