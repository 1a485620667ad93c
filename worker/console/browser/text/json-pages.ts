// A call can be 4 MiB, more than a browser can lay out. It is shown a page of fields and a part of a value at a time.

import { type Field, fieldsOf } from "./json-fields.js";
import { hasSuspects } from "./reveal.js";

export const PART_LENGTH = 4_000;
const PAGE_LENGTH = 20_000;
/** What a row counts for besides its text, which keeps a page to 100 rows. */
const ROW_LENGTH = 200;

export function pageOfFields(json: string, wanted: number): { fields: Field[]; pages: number } {
  const fields: Field[] = [];
  let page = 0;
  let length = 0;
  for (const field of fieldsOf(json)) {
    if (length >= PAGE_LENGTH) [page, length] = [page + 1, 0];
    length += ROW_LENGTH + Math.min(field.path.length, PART_LENGTH) + Math.min(field.value.length, PART_LENGTH);
    if (page === wanted) fields.push(field);
  }
  return { fields, pages: page + 1 };
}

/** Never cuts a surrogate pair in two. */
export function partOf(text: string, part: number, partLength: number): string {
  const boundary = (at: number): number => ((text.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at);
  return text.slice(boundary(part * partLength), boundary((part + 1) * partLength));
}

/** What a reviewer could miss at first sight. */
export function cautionsAbout(json: string): string[] {
  const { fields, pages } = pageOfFields(json, 0);
  const texts = fields.flatMap(({ path, value }) => [path, value]);
  const cautions: string[] = [];
  if (texts.some((text) => hasSuspects(partOf(text, 0, PART_LENGTH)))) {
    cautions.push("The arguments hold invisible, direction-changing or look-alike characters. Each is marked.");
  }
  if (pages > 1 || texts.some(({ length }) => length > PART_LENGTH)) {
    cautions.push("The arguments are too long to show at once. Page through them, or download them.");
  }
  return cautions;
}
