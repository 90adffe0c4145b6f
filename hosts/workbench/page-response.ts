import { respond, type BenchResponse } from "../virtual-board/bench/http.js";

/** The page is one file that loads nothing, and no other site may frame it. */
const POLICY =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; media-src data:; " +
  "connect-src 'self' ws: http:; frame-ancestors 'none'";

export function pageResponse(page: string | Uint8Array): BenchResponse {
  const response = respond("text/html; charset=utf-8", page);
  response.headers["Content-Security-Policy"] = POLICY;
  return response;
}
