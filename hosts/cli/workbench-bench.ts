/** The bench of a virtual board, as `readback workbench` reaches it. */
import { messageOf } from "../../drivers/core/errors.js";
import {
  isLoopbackHost,
  Refusal,
  respond,
  type BenchResponse,
} from "../virtual-board/bench/http.js";
import type { SetupView } from "../workbench/views.js";
import { hostAndPort, type Endpoint } from "./endpoint.js";

/** Under the page's own patience, so that the page hears why. */
const TIMEOUT_MS = 8000;

export interface FoundBench {
  readonly origin: string;
  readonly setup: SetupView;
}

/**
 * A virtual board gives its bench as its website. That is believed only of a device on this
 * computer, and only if the bench there names the same device.
 */
export async function findBench(
  endpoint: Endpoint,
  websiteUrl: string | undefined,
): Promise<FoundBench | undefined> {
  const url = URL.parse(websiteUrl ?? "");
  if (
    url?.protocol !== "http:" ||
    ![url, new URL(endpoint.http)].every(({ host }) => isLoopbackHost(host))
  )
    return undefined;
  try {
    const { body } = await askBench(url.origin, "GET", "/workbench/setup");
    const setup = JSON.parse(Buffer.from(body).toString()) as SetupView;
    const isSame = Number(new URL(setup.endpoint.http).port || 80) === hostAndPort(endpoint).port;
    return isSame ? { origin: url.origin, setup } : undefined;
  } catch {
    // The page then shows what the device itself says, or why it says nothing.
    return undefined;
  }
}

/** `path` begins with a slash, and may have a query. */
export async function askBench(
  origin: string,
  method: string,
  path: string,
): Promise<BenchResponse> {
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(origin + path, { method, signal, redirect: "error" });
    const type = response.headers.get("content-type") ?? "application/octet-stream";
    return respond(type, new Uint8Array(await response.arrayBuffer()), response.status);
  } catch (thrown) {
    throw new Refusal(502, `the virtual board's bench did not answer (${messageOf(thrown)})`);
  }
}
