/** Why the firmware does not answer the page, as far as a browser can find out. */
import { ErrorCode, McpError } from "@modelcontextprotocol/sdk/types.js";
import { MAX_CONNECTIONS } from "../../../drivers/core/limits.js";
import type { Endpoint } from "../views.js";
import type { Absence } from "./firmware.js";
import { messageOf } from "./format.js";
import { PATIENCE_MS, type Session } from "./session.js";

const TRY_AGAIN_LATER = 1013;
const LIMIT = `It serves ${MAX_CONNECTIONS} connections at a time, and each tab of this page takes one.`;

export function isConnectionLost(thrown: unknown): boolean {
  return !(thrown instanceof McpError) || thrown.code === Number(ErrorCode.ConnectionClosed);
}

/** Without the SDK's prefix. */
export function plainMessageOf(thrown: unknown): string {
  return messageOf(thrown).replace(/^MCP error -?\d+: /, "");
}

/** `isListening` says that the firmware's port answered just before the session was tried. */
export function absenceOf(
  { socket }: Session,
  thrown: unknown,
  { relay }: Endpoint,
  isListening: boolean,
): Absence {
  if (socket.ending?.code === TRY_AGAIN_LATER) {
    const reason = relay
      ? `This page has no connection: ${socket.ending.reason}.`
      : `The device gave this page's connection to another client. ${LIMIT}`;
    return { reason, isDisplaced: true };
  }
  if (!socket.hasOpened && isListening)
    return { reason: `The device answers, but refuses this page a connection. ${LIMIT}` };
  if (isConnectionLost(thrown))
    return { reason: "The connection to the firmware is lost, as in a restart. Trying again." };
  if ((thrown as McpError).code === Number(ErrorCode.RequestTimeout))
    return { reason: `The firmware has not answered for ${PATIENCE_MS / 1000} s. Trying again.` };
  return { reason: plainMessageOf(thrown) };
}

/** A browser hides why a WebSocket was refused, but shows whether anything answers HTTP there. */
export function answersHttp(webSocketUrl: URL): Promise<boolean> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  return fetch(webSocketUrl.href.replace(/^ws/, "http"), {
    method: "HEAD",
    mode: "no-cors",
    signal,
  }).then(
    () => true,
    () => false,
  );
}
