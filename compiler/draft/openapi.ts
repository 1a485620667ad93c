// Reads the operations of an OpenAPI 3 or Swagger 2 document as tools.

import { type DataMap, DraftError, isMap, listOf, mapOf, Omission, resolved, textOf } from "./data.js";
import { addTool, type Offer } from "./offer.js";
import { readRequest } from "./request.js";

const METHODS = ["get", "post", "put", "patch", "delete"];

/** MCP clients and model APIs refuse longer names. */
const MAX_NAME_LENGTH = 64;

export function readOpenApi(data: unknown, isWanted: (name: string) => boolean): Offer {
  const document = mapOf(data);
  if (!(document.openapi || document.swagger)) {
    const help = Array.isArray(document.tools ?? data)
      ? "use --tools for this file"
      : "expected the key `openapi` or `swagger`";
    throw new DraftError("this is not an OpenAPI document", help);
  }
  const offer: Offer = { title: textOf(mapOf(document.info).title), tools: [], omitted: [], notes: [], size: 0 };
  const address = addressOf(document) || textOf(document.host) + textOf(document.basePath);
  if (address)
    offer.notes.push(`Each \`http\` path follows the upstream's address, which the document gives as ${address}`);

  const names = new Set<string>();
  for (const [path, written] of Object.entries(mapOf(document.paths))) {
    const item = resolved(document, written);
    if (item.$ref) offer.omitted.push({ name: path, reason: "it is defined in another file" });
    for (const method of METHODS.filter((name) => isMap(item[name]))) {
      const operation = mapOf(item[method]);
      const name = freshName(textOf(operation.operationId), `${method} ${path}`, names);
      if (!isWanted(name)) continue;
      const define = () => {
        if (operation.$ref) throw new Omission("it is defined in another file");
        const request = readRequest(document, method.toUpperCase(), path, item, operation);
        const elsewhere = addressOf(operation) || addressOf(item);
        if (elsewhere && elsewhere !== address)
          request.notes.push(`It is served at ${elsewhere}: give it an \`upstream\`.`);
        const description = [operation.summary, operation.description].map((text) => textOf(text).trim());
        return { name, description: description.filter(Boolean).join("\n\n"), hints: {}, ...request };
      };
      addTool(offer, name, define, document);
    }
  }
  return offer;
}

function addressOf({ servers }: DataMap): string {
  return textOf(mapOf(listOf(servers)[0]).url);
}

function freshName(operationId: string, request: string, taken: Set<string>): string {
  const plain = (text: string) => text.replace(/[^A-Za-z0-9-]+/g, "_").replace(/^_|_$/g, "");
  const stem = (plain(operationId) || plain(request)).slice(0, MAX_NAME_LENGTH);
  let name = stem;
  if (taken.has(name)) name = `${stem.slice(0, MAX_NAME_LENGTH - 8)}_${taken.size + 1}`;
  while (taken.has(name)) name += "_";
  taken.add(name);
  return name;
}
