// A whole host for a Remit module, with no library: for a browser, Bun, Deno or a Worker.

/**
 * @param {WebAssembly.Module} module
 * @param {Uint8Array} [image] a policy to use in place of the module's own
 * @returns {Promise<(call: Uint8Array) => { packed: number, decision: string }>}
 */
export async function open(module, image) {
  const { exports: remit } = await WebAssembly.instantiate(module);
  if (remit.abi_version() !== 1) throw new Error("This module has another ABI.");
  // The memory may have grown since it was last used, so each access takes a new view.
  const write = (address, bytes) => new Uint8Array(remit.memory.buffer).set(bytes, address);
  if (image) {
    write(remit.reserve_image(image.length), image);
    if (remit.load_image(image.length) !== 0) throw new Error("The image was refused.");
  }
  return (call) => {
    const input = remit.input(call.length);
    if (input !== 0) write(input, call);
    const packed = remit.decide(call.length);
    const text = remit.decision();
    const length = new DataView(remit.memory.buffer).getUint32(text, true);
    return { packed, decision: new TextDecoder().decode(new Uint8Array(remit.memory.buffer, text + 4, length)) };
  };
}
