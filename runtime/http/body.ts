/**
 * Reads a body of up to `maxBytes`. Of a longer one it gives the first `maxBytes + 1`, by which the caller can tell,
 * and leaves the rest unread.
 */
export async function readBounded(message: Request | Response, maxBytes: number): Promise<Uint8Array> {
  const { headers } = message;
  // Going through the stream costs half as much again as a whole request does.
  const declared = headers.get("content-length");
  if (
    declared &&
    Number(declared) <= maxBytes &&
    !headers.has("content-encoding") &&
    !headers.has("transfer-encoding")
  ) {
    return new Uint8Array(await message.arrayBuffer());
  }
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of message.body?.values({ preventCancel: true }) ?? []) {
    chunks.push(chunk);
    length += chunk.length;
    if (length > maxBytes) break;
  }
  return Buffer.concat(chunks, Math.min(length, maxBytes + 1));
}
