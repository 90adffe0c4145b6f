/** `read` looks, `control` also acts, and `admin` also manages the device. */
export const ROLES = ["read", "control", "admin"] as const;
export type Role = (typeof ROLES)[number];

/** What a token allows. All who use one token share one grant. */
export interface Grant {
  /** As the journal names the caller. */
  readonly name: string;
  readonly role: Role;
  /** Undefined for all of them. */
  readonly parts?: readonly string[];
  /** Of a named token. It tells the token from an earlier one of the same name. */
  readonly hash?: string;
}

/** The token that the device was set up with. */
export const OWNER: Grant = Object.freeze({ name: "owner", role: "admin" });
/** A loopback peer of a device that has no such token. */
export const LOCAL: Grant = Object.freeze({ name: "local", role: "admin" });

export function isLimited({ role, parts }: Grant): boolean {
  return role === "read" || parts !== undefined;
}

/** A reading such as `air.humidity` belongs to the part `air`. */
export function partOf(name: string): string {
  const dot = name.indexOf(".");
  return dot < 0 ? name : name.slice(0, dot);
}

/** What belongs to no one part, such as `stop_all`, is only for a caller who has them all. */
export function hasPart(grant: Grant | undefined, name: string | undefined): boolean {
  return !grant?.parts || (name !== undefined && grant.parts.includes(partOf(name)));
}

/** Those of these parts, or readings, that a caller may know of. */
export function shownTo<P extends { readonly name: string }>(
  grant: Grant | undefined,
  parts: readonly P[],
): readonly P[] {
  return grant?.parts ? parts.filter(({ name }) => hasPart(grant, name)) : parts;
}

/** Why a caller may not use this part, or may not act, if so. */
export function whyForbidden(
  grant: Grant,
  part: string | undefined,
  acts: boolean,
): string | undefined {
  if (acts && grant.role === "read") return `the token ${grant.name} may only read`;
  if (!hasPart(grant, part))
    return `the token ${grant.name} is only for ${grant.parts!.join(", ")}`;
  return undefined;
}
