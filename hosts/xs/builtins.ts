import { Digest } from "crypt";
import TextDecoder from "text/decoder";
import TextEncoder from "text/encoder";
import { URL } from "url";

// Runs while preloading, so these globals live in flash.
Object.assign(globalThis, { TextDecoder, TextEncoder, URL });

export function sha1Base64(text: string): string {
  return digestBase64("SHA1", text);
}

export function sha256Base64(text: string): string {
  return digestBase64("SHA256", text);
}

function digestBase64(algorithm: "SHA1" | "SHA256", text: string): string {
  const digest = new Digest(algorithm);
  digest.write(text);
  return (new Uint8Array(digest.close()) as Uint8Array & { toBase64(): string }).toBase64();
}
