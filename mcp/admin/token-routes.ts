import { partName } from "../../drivers/config/keys.js";
import type { Actions } from "../../drivers/core/actions.js";
import type { JsonObject } from "../../drivers/core/outcome.js";
import { LOCAL, OWNER, ROLES, type Grant } from "../../drivers/core/rights.js";
import { meaningOf, quote, whyNot } from "../../drivers/core/schema.js";
import { Ring } from "../../drivers/journal/rings.js";
import type { Access } from "../transport/access.js";
import type { HttpRequest } from "../transport/http-conversation.js";
import { queryValue, type AdminRoutes } from "./admin.js";
import { Refusal } from "./refusal.js";
import type { Tokens } from "./tokens.js";

/** The journal names callers so who have no named token. */
const RESERVED_NAMES = [OWNER.name, LOCAL.name, "device"];

interface Served {
  readonly actions: Actions;
  readonly access: Access;
  /** Every name that a token's list of parts may have. */
  parts(): readonly string[];
  /** Closes the connections that this token has opened. */
  disconnect(grant: Grant, but: HttpRequest): void;
}

/** `GET /admin/tokens`, `PUT /admin/tokens/NAME?role=ROLE&only=PART,PART`, and `DELETE` of that. */
export class TokenRoutes implements AdminRoutes {
  constructor(
    private readonly tokens: Tokens,
    private readonly served: Served,
  ) {}

  serve(request: HttpRequest, name: string): JsonObject | undefined {
    if (request.method === "GET" && !name) return this.list();
    if (request.method === "PUT") return this.add(name, request);
    return request.method === "DELETE" ? this.revoke(name, request) : undefined;
  }

  private list(): JsonObject {
    const grants = this.served.access.token() ? [OWNER, ...this.tokens.list] : this.tokens.list;
    return { tokens: grants.map(({ name, role, parts }) => ({ name, role, only: parts })) };
  }

  private add(name: string, request: HttpRequest): JsonObject {
    if (meaningOf(partName(), name) === undefined)
      throw new Refusal(400, `a token's name ${whyNot(partName(), name)}`);
    if (RESERVED_NAMES.includes(name)) throw new Refusal(400, `the name ${name} is reserved`);
    const role = ROLES.find((each) => each === queryValue(request, "role"));
    if (!role) throw new Refusal(400, `role must be one of ${ROLES.join(", ")}`);
    const only = this.partsIn(queryValue(request, "only"));
    if (only && role === "admin")
      throw new Refusal(
        400,
        "an admin could make any token, so it has all parts; take the role control",
      );
    const token = this.tokens.add(name, role, only);
    this.note("token_added", { name, role, only }, request);
    return { token, name, role, only };
  }

  private revoke(name: string, request: HttpRequest): JsonObject {
    const { tokens, served } = this;
    if (name === OWNER.name)
      throw new Refusal(
        400,
        "the owner's token is replaced over USB, by readback provision --reset",
      );
    const grant = tokens.list.find((each) => each.name === name);
    if (!grant) throw new Refusal(404, `there is no token named ${quote(name)}`);
    served.actions.cancelAll("revoked", "its token was revoked", grant);
    const failure = tokens.revoke(grant);
    served.disconnect(grant, request);
    this.note("token_revoked", { name }, request);
    if (!failure) return { revoked: name };
    throw new Refusal(
      507,
      `the token no longer works, but a restart would bring it back, as the flash refuses (${failure}). The device keeps trying, and its status warns until then`,
    );
  }

  private partsIn(text: string | undefined): string[] | undefined {
    if (text === undefined) return undefined;
    const known = this.served.parts();
    const parts = [...new Set(text.split(",").map((part) => part.trim()))];
    const unknown = parts.find((part) => !known.includes(part));
    if (unknown === undefined) return parts;
    throw new Refusal(
      400,
      `there is no part ${quote(unknown)}; the parts are: ${known.join(", ")}`,
    );
  }

  private note(type: string, { name, ...rest }: JsonObject, { grant }: HttpRequest): void {
    const event = { type, token_name: name, ...rest };
    this.served.actions.journal.note(Ring.actions, event, { caller: grant!.name });
  }
}
