import { createPrivateKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { KEY_BITS } from "../node/image/signature.js";
import { EXIT, Failure } from "./failure.js";
import { print } from "./terminal.js";

/** Outside any project, so that it is not committed by mistake. */
export const DEFAULT_KEY_FILE = join(homedir(), ".readback", "signing-key.pem");

/** Never overwrites a key. */
export function makeKey(path = DEFAULT_KEY_FILE): void {
  if (existsSync(path))
    throw new Failure(
      `${path} is there already, and boards may depend on it. Name another file.`,
      EXIT.usage,
    );
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: KEY_BITS });
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, privateKey.export({ type: "pkcs1", format: "pem" }), {
    mode: 0o600,
    flag: "wx",
  });
  print(
    `Made the signing key ${path}. Keep a copy: without it, a board that runs an image signed with it is updated only over USB.`,
  );
}

/** The default key is made at its first use. */
export function loadKey(path: string | undefined): KeyObject {
  if (path === undefined && !existsSync(DEFAULT_KEY_FILE)) makeKey();
  const file = path ?? DEFAULT_KEY_FILE;
  try {
    const key = createPrivateKey(readFileSync(file));
    if (key.asymmetricKeyType === "rsa" && key.asymmetricKeyDetails?.modulusLength === KEY_BITS)
      return key;
    throw new Error(`it is no RSA key of ${KEY_BITS} bits`);
  } catch (thrown) {
    throw new Failure(
      `${file} cannot sign an image: ${(thrown as Error).message}. readback keygen makes a key.`,
      EXIT.usage,
    );
  }
}
