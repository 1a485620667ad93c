/**
 * Reads a body of up to `maxBytes`. Of a longer one it gives the first `maxBytes + 1`, by which the caller can tell,
 * and leaves the rest unread.
 */
export async function readBounded(message: Pick<Request, "body">, maxBytes: number): Promise<Uint8Array> {
  if (!message.body) return new Uint8Array();
  const chunks: Uint8Array[] = [];
  let length = 0;
  const reader = message.body.getReader();
  while (length <= maxBytes) {
    const { done, value } = await reader.read();
    if (done) break;
    chunks.push(value.subarray(0, maxBytes + 1 - length));
    length += value.length;
  }
  reader.releaseLock();
  return chunks.length === 1
    ? (chunks[0] as Uint8Array)
    : new Uint8Array(await new Blob(chunks as never).arrayBuffer());
}
