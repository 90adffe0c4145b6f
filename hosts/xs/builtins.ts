import { Digest } from "crypt";
import TextDecoder from "text/decoder";
import TextEncoder from "text/encoder";
import { URL } from "url";

// Runs while preloading, so these globals live in flash.
Object.assign(globalThis, { TextDecoder, TextEncoder, URL });

export function sha1Base64(text: string): string {
  const digest = new Digest("SHA1");
  digest.write(text);
  return (new Uint8Array(digest.close()) as Uint8Array & { toBase64(): string }).toBase64();
}
