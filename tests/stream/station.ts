/** The audio with a block of metadata after each `everyBytes`: the `texts` in turn, then empty ones. */
export function withMetadata(audio, everyBytes, texts) {
  const parts = [];
  for (let at = 0; at < audio.length; at += everyBytes) {
    parts.push(audio.subarray(at, at + everyBytes));
    if (at + everyBytes > audio.length) break;
    const text = Buffer.from(texts[at / everyBytes] ?? "");
    const units = Math.ceil(text.length / 16);
    parts.push(Buffer.of(units), text, Buffer.alloc(16 * units - text.length));
  }
  return Buffer.concat(parts);
}
