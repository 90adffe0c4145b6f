/** ESP-IDF's signature block for an app image: Secure Boot V2, with RSA-3072 and PSS. */
import { constants, createPublicKey, sign, verify, type KeyObject } from "node:crypto";
import { crc32 } from "../../../drivers/config/crc32.js";
import { sha256 } from "./app-image.js";

export const KEY_BITS = 3072;
const KEY_BYTES = KEY_BITS / 8;
const SECTOR_BYTES = 4096;
/** Its numbers are little-endian. The key ends with two values that the chip's hardware needs. */
const AT = {
  digest: 4,
  modulus: 36,
  exponent: 420,
  inverse: 424,
  factor: 808,
  signature: 812,
  crc: 1196,
  end: 1216,
};
const START = [0xe7, 2, 0, 0];
const PSS = { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 };

const padded = (length: number): number => Math.ceil(length / SECTOR_BYTES) * SECTOR_BYTES;
const reversed = (bytes: Uint8Array): Buffer => Buffer.from(bytes).reverse();
const crcOf = (block: Buffer): number => parseInt(crc32(block.subarray(0, AT.crc)), 16);

export function signImage(image: Buffer, key: KeyObject): Buffer {
  const signed = Buffer.alloc(padded(image.length) + SECTOR_BYTES, 0xff);
  signed.set(image);
  const [contents, block] = [signed.subarray(0, -SECTOR_BYTES), signed.subarray(-SECTOR_BYTES)];
  const { n, e } = key.export({ format: "jwk" });
  const [modulus, exponent] = [n!, e!].map((text) =>
    BigInt(`0x${Buffer.from(text, "base64url").toString("hex")}`),
  );
  const put = (value: bigint, at: number, length: number): void =>
    block.set(reversed(Buffer.from(value.toString(16).padStart(2 * length, "0"), "hex")), at);
  block.fill(0, 0, AT.end).set(START);
  block.set(sha256(contents), AT.digest);
  put(modulus, AT.modulus, KEY_BYTES);
  put(exponent, AT.exponent, 4);
  put((1n << BigInt(2 * KEY_BITS)) % modulus, AT.inverse, KEY_BYTES);
  put(BigInt.asUintN(32, -inverseOfWord(modulus)), AT.factor, 4);
  block.set(reversed(sign("sha256", contents, { key, ...PSS })), AT.signature);
  block.writeUInt32LE(crcOf(block), AT.crc);
  return signed;
}

/**
 * The SHA-256 of the public key whose signature follows an image of this length. Undefined if it has
 * no signature. Throws if the signature is not this image's.
 */
export function signerOf(bytes: Buffer, imageLength: number): string | undefined {
  const contents = bytes.subarray(0, padded(imageLength));
  const block = bytes.subarray(padded(imageLength), padded(imageLength) + AT.end);
  if (block.length < AT.end || block[0] !== START[0]) return undefined;
  const numberIn = (from: number, to: number): string =>
    reversed(block.subarray(from, to)).toString("base64url");
  const isValid = (): boolean => {
    const jwk = {
      kty: "RSA",
      n: numberIn(AT.modulus, AT.exponent),
      e: numberIn(AT.exponent, AT.inverse),
    };
    const key = createPublicKey({ key: jwk, format: "jwk" });
    return verify(
      "sha256",
      contents,
      { key, ...PSS },
      reversed(block.subarray(AT.signature, AT.crc)),
    );
  };
  if (block.readUInt32LE(AT.crc) !== crcOf(block) || !isValid())
    throw new Error("the image is damaged: its signature does not match");
  return sha256(block.subarray(AT.modulus, AT.signature)).toString("hex");
}

/** Modulo 2 to the 32nd. Each of Newton's steps doubles the bits that are right. */
function inverseOfWord(odd: bigint): bigint {
  let inverse = 1n;
  for (let bits = 1; bits < 32; bits *= 2)
    inverse = BigInt.asUintN(32, inverse * (2n - odd * inverse));
  return inverse;
}
