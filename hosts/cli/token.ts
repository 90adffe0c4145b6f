import { askAdmin } from "./admin-client.js";
import type { Endpoint } from "./endpoint.js";
import { print, printJson, table, warn } from "./terminal.js";

interface Described {
  readonly name: string;
  readonly role: string;
  readonly only?: readonly string[];
}

export interface TokenFlags {
  readonly role?: string;
  readonly only?: string;
  readonly json?: boolean;
}

export async function addToken(endpoint: Endpoint, name: string, flags: TokenFlags): Promise<void> {
  const only = flags.only === undefined ? "" : `&only=${encodeURIComponent(flags.only)}`;
  const path = `${pathOf(name)}?role=${flags.role}${only}`;
  const added = await askAdmin<Described & { token: string }>(endpoint, { method: "PUT", path });
  if (flags.json) return printJson(added);
  warn(
    `The token ${added.name} has the role ${added.role} for ${partsOf(added)}. It is shown only now:`,
  );
  print(added.token);
}

export async function listTokens(endpoint: Endpoint, { json }: TokenFlags): Promise<void> {
  const list = await askAdmin<{ tokens: Described[] }>(endpoint, { path: "tokens" });
  if (json) return printJson(list);
  const rows = list.tokens.map((each) => [each.name, each.role, partsOf(each)]);
  print(
    rows.length > 0 ? table([["NAME", "ROLE", "PARTS"], ...rows]) : "The device has no tokens.",
  );
}

export async function revokeToken(
  endpoint: Endpoint,
  name: string,
  { json }: TokenFlags,
): Promise<void> {
  const answer = await askAdmin(endpoint, { method: "DELETE", path: pathOf(name) });
  if (json) printJson(answer);
  else
    print(`The token ${name} is revoked. Its connections are closed, and its actions cancelled.`);
}

/** A URL would take a name of dots for a step up. */
function pathOf(name: string): string {
  return `tokens/${encodeURIComponent(name).replace(/^\.+$/, "%25")}`;
}

function partsOf({ only }: Described): string {
  return only?.join(", ") ?? "all parts";
}
