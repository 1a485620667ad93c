import type { SyncKvStorage } from "@cloudflare/workers-types";

/** With the version of the stored format. */
const PREFIX = "link/1/";

export interface StoredLink {
  /** The token, encrypted with the link's code. */
  sealed: string;
  expires: number;
}

/** The methods of the Durable Object that holds unused sign-in links. */
export interface LinkStore {
  keepLink(id: string, link: StoredLink): Promise<void>;
  takeLink(id: string): Promise<string | undefined>;
}

export function keepLink(storage: SyncKvStorage, id: string, link: StoredLink): void {
  for (const [key, { expires }] of [...storage.list<StoredLink>({ prefix: PREFIX })]) {
    if (expires <= Date.now()) storage.delete(key);
  }
  storage.put(PREFIX + id, link);
}

export function takeLink(storage: SyncKvStorage, id: string): string | undefined {
  const link = storage.get<StoredLink>(PREFIX + id);
  if (!link) return undefined;
  storage.delete(PREFIX + id);
  return link.expires > Date.now() ? link.sealed : undefined;
}
