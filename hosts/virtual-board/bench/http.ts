export interface BenchRequest {
  readonly method: string;
  readonly path: string;
  /** What follows the `?`, as it was sent. */
  readonly query?: string;
  /** With names in lower case. */
  readonly headers: Readonly<Record<string, string | undefined>>;
}

export interface BenchResponse {
  readonly status: number;
  readonly headers: Record<string, string>;
  /** Large bodies are views of a SharedArrayBuffer, which XS keeps outside its heap. */
  readonly body: string | Uint8Array;
}

export type Query = URL["searchParams"];

export interface Route {
  readonly method: string;
  /** The segments where it has a `*` are passed on as `name`, with a `/` between them. */
  readonly path: string;
  handle(name: string, query: Query): BenchResponse | Promise<BenchResponse>;
}

/** Ends a request with a status other than 500. */
export class Refusal extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

export function isLoopbackHost(host: string): boolean {
  return /^(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?$/i.test(host);
}

/**
 * A foreign Origin is another site's script. A foreign Host is another site whose name was made to
 * point here.
 */
export function refuseOtherSites({ host = "", origin }: { host?: string; origin?: string }): void {
  if (!isLoopbackHost(host))
    throw new Refusal(403, "the bench answers only as localhost, 127.0.0.1 or [::1]");
  if (origin !== undefined && origin !== `http://${host}`)
    throw new Refusal(403, "other sites may not use the bench");
}

export function respond(type: string, body: string | Uint8Array, status = 200): BenchResponse {
  const headers = {
    "Content-Type": type,
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
  };
  return { status, headers, body };
}

/** The line ends, for those who read it in a terminal. */
export function json(value: unknown, status = 200): BenchResponse {
  return respond("application/json", `${JSON.stringify(value)}\n`, status);
}
