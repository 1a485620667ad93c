// Turns an operation's parameters and body into one flat set of arguments, and the `http` mapping that puts them back.
//
//   POST /orders/{id}/refunds?notify=…  with the body {id, amount}
//   →  http: POST /orders/{path_id}/refunds?notify={notify}  with the arguments {path_id, notify, id, amount}

import { isRequestPath } from "../check/http.js";
import { type DataMap, listOf, mapOf, Omission, resolved, textOf } from "./data.js";
import type { OfferedTool } from "./offer.js";

const BRANCHES = ["allOf", "anyOf", "oneOf"];

/** Bounds the copying of a body that is built of others, which may go round in a circle. */
const MAX_BODY_PARTS = 500;

export function readRequest(
  document: DataMap,
  method: string,
  template: string,
  item: DataMap,
  operation: DataMap,
): Pick<OfferedTool, "args" | "http" | "notes"> {
  const notes: string[] = [];
  const parameters = parametersOf(document, template, item, operation);
  const takesBody = method !== "GET" && method !== "DELETE";
  const taken = new Set<string>();
  const body = opened(document, bodyOf(document, operation, parameters, takesBody, notes), taken, { parts: 0 });

  const properties: [string, DataMap][] = [];
  const required: unknown[] = [];
  const slots = new Map<string, string>();
  const query: string[] = [];
  for (const parameter of parameters.filter(({ in: place }) => place !== "body" && place !== "formData")) {
    const [key, place] = [textOf(parameter.name), textOf(parameter.in)];
    const schema = place === "path" || place === "query" ? urlSchema(document, parameter) : undefined;
    const isRequired = place === "path" || parameter.required === true;
    if (!schema) {
      const lack = `the ${place} parameter \`${key}\``;
      if (isRequired && (place === "path" || place === "query")) throw new Omission(`${lack} is not a plain value`);
      if (isRequired) notes.push(`The API needs ${lack}. Calls cannot set it, so the deployment must.`);
      else if (place === "query") notes.push(`Calls cannot set ${lack}, which is not a plain value.`);
      continue;
    }
    let name = key.replace(/[^\w.$-]+/g, "_");
    // Keys that differ only in letter case would make each other unknown.
    while (name === "" || taken.has(name.toLowerCase())) name = `${place}_${name}`;
    taken.add(name.toLowerCase());
    properties.push([name, schema]);
    if (isRequired) required.push(name);
    if (place === "path") slots.set(key, name);
    else if (takesBody || name !== key) query.push(`${encodeURIComponent(key.toWellFormed())}={${name}}`);
  }

  const route = template.replace(/\{([^{}]+)\}/g, (_, key: string) => `{${slots.get(key)}}`).replaceAll(" ", "%20");
  const path = query.length > 0 ? `${route}${route.includes("?") ? "&" : "?"}${query.join("&")}` : route;
  if (!isRequestPath(path)) throw new Omission(`\`${template}\` is not a plain path`);
  required.push(...listOf(body.required));
  const args = {
    type: "object",
    ...body,
    required: required.length > 0 ? required : undefined,
    properties: { ...Object.fromEntries(properties), ...mapOf(body.properties) },
  };
  return { args, http: { method, path }, notes };
}

/** An operation's own replace those of its path. A slot in the path that is not declared is text. */
function parametersOf(document: DataMap, template: string, item: DataMap, operation: DataMap): DataMap[] {
  const slots = Array.from(template.matchAll(/\{([^{}]+)\}/g), ([, name]) => name);
  const written = [...listOf(item.parameters), ...listOf(operation.parameters)].map((one) => resolved(document, one));
  if (written.some(({ $ref }) => $ref)) throw new Omission("one of its parameters is defined in another file");
  const all: DataMap[] = [...slots.map((name) => ({ name, in: "path", type: "string" })), ...written];
  const used = all.filter(({ name, in: place }) => place !== "path" || slots.includes(textOf(name)));
  return [
    ...new Map(used.map((parameter) => [`${textOf(parameter.in)} ${textOf(parameter.name)}`, parameter])).values(),
  ];
}

/** The gateway writes a lone value, and repeats the key of a query for a list. Other lists are drafted as their text. */
function urlSchema(document: DataMap, parameter: DataMap): DataMap | undefined {
  const { required: _required, ...swaggerSchema } = parameter;
  // An id often shares its schema with the answer, where it is read-only.
  const { readOnly: _readOnly, ...schema } = resolved(document, parameter.schema ?? swaggerSchema);
  const description = textOf(parameter.description ?? schema.description) || undefined;
  const types = [schema.type].flat();
  if (parameter.content || schema.properties || types.includes("object")) return undefined;
  if (!types.includes("array")) return { ...schema, description };
  const style = textOf(parameter.style ?? parameter.collectionFormat) || (document.swagger ? "csv" : "form");
  const isRepeated = parameter.in === "query" && (parameter.explode ?? (style === "form" || style === "multi"));
  if (isRepeated) return { ...schema, description };
  const separator = /^pipe/.test(style)
    ? "`|`"
    : /^(space|ssv)/.test(style)
      ? "spaces"
      : style === "tsv"
        ? "tabs"
        : "commas";
  return { type: "string", description: `${description ?? ""} Separate the values with ${separator}.`.trim() };
}

function bodyOf(
  document: DataMap,
  operation: DataMap,
  parameters: DataMap[],
  takesBody: boolean,
  notes: string[],
): DataMap {
  const swaggerBody = parameters.find((parameter) => parameter.in === "body");
  const body = swaggerBody ?? resolved(document, operation.requestBody);
  if (body.$ref) throw new Omission("its body is defined in another file");
  if (parameters.some((parameter) => parameter.in === "formData")) throw new Omission("its body is a form, not JSON");
  const content = swaggerBody ? { "application/json": swaggerBody } : mapOf(body.content);
  const types = Object.keys(content);
  if (!takesBody && body.required === true)
    throw new Omission("it needs a body, which GET and DELETE are sent without");
  if (!takesBody && types.length > 0)
    notes.push("Its optional body is left out, since GET and DELETE are sent without one.");
  if (!takesBody || types.length === 0) return {};

  const type =
    types.find((one) => /^(application\/json|\*\/\*)/i.test(one)) ?? types.find((one) => /json\b/i.test(one));
  if (!type) throw new Omission(`its body is ${types[0]}, not JSON`);
  if (/\+json/i.test(type)) notes.push(`The body is sent as application/json, where the API names ${type}.`);
  const schema = resolved(document, mapOf(content[type]).schema);
  if (schema.$ref) throw new Omission("its body is defined in another file");
  if (![schema.type ?? "object"].flat().includes("object")) throw new Omission("its body is not a JSON object");
  const listsKeys = Object.keys(mapOf(schema.properties)).length > 0 || BRANCHES.some((key) => schema[key]);
  return listsKeys ? schema : { additionalProperties: true, ...schema };
}

/** A body's schema that lets parameters stand beside its own keys, which are added to `keys`. Other keys are still refused. */
function opened(document: DataMap, written: unknown, keys: Set<string>, work: { parts: number }): DataMap {
  if (++work.parts > MAX_BODY_PARTS) throw new Omission("its body is built of too many schemas");
  const schema = { ...resolved(document, written) };
  if (schema.additionalProperties === false) delete schema.additionalProperties;
  for (const key of Object.keys(mapOf(schema.properties))) keys.add(key.toLowerCase());
  for (const key of BRANCHES.filter((name) => Array.isArray(schema[name]))) {
    schema[key] = listOf(schema[key]).map((branch) => opened(document, branch, keys, work));
  }
  return schema;
}
