import { messageOf } from "../../drivers/core/errors.js";
import type { JsonObject } from "../../drivers/core/outcome.js";
import { Sequence, Slices } from "../protocol/pieces.js";
import type { HttpRequest } from "../transport/http-conversation.js";
import type { HttpResponse } from "../transport/http-response.js";
import { Refusal } from "./refusal.js";

export const ADMIN_PATH = "/admin/";

/** What is under one name, such as `/admin/tokens`. */
export interface AdminRoutes {
  /** `rest` is the path after that name and its slash. Text is JSON. Undefined: no such route. */
  serve(request: HttpRequest, rest: string): JsonObject | string | undefined;
}

/**
 * Manages the device, for `admin` tokens. These are plain HTTP routes and no MCP tools, so that no
 * model can be talked into using them.
 */
export function serveAdmin(
  routes: Readonly<Record<string, AdminRoutes | undefined>>,
  request: HttpRequest,
): HttpResponse {
  const [name, ...rest] = request.path.slice(ADMIN_PATH.length).split("/", 3);
  try {
    // Not by lookup, which would make the client's text a property name.
    const own = Object.entries(routes).find(([key]) => key === name)?.[1];
    const answer = own?.serve(request, rest.join("/"));
    if (!answer) throw new Refusal(404, "this firmware has no such route");
    return jsonResponse(200, answer);
  } catch (thrown) {
    const isRefusal = thrown instanceof Refusal;
    const error = isRefusal ? thrown.message : messageOf(thrown);
    return jsonResponse(isRefusal ? thrown.status : 500, { error });
  }
}

/** The value of one name in a query. */
export function queryValue({ query }: HttpRequest, name: string): string | undefined {
  const pair = query.split("&", 16).find((each) => each.startsWith(`${name}=`));
  try {
    return pair && decodeURIComponent(pair.slice(name.length + 1));
  } catch {
    throw new Refusal(400, `${name} is not encoded as a URL's query must be`);
  }
}

function jsonResponse(status: number, value: JsonObject | string): HttpResponse {
  const headers = { "Content-Type": "application/json", "Cache-Control": "no-store" };
  const json = typeof value === "string" ? value : JSON.stringify(value);
  const isLong = json.length > Slices.CHARS;
  return { status, headers, body: isLong ? new Sequence([new Slices(json, false)], json) : json };
}
