import { PATIENCE_MS } from "./device-socket.js";
import { authorization, explain, type Endpoint } from "./endpoint.js";
import { EXIT, Failure } from "./failure.js";

/** The device's own refusal, as opposed to no answer. */
export class Refused extends Failure {
  constructor(
    readonly status: number,
    message: string,
    exitCode: number,
  ) {
    super(message, exitCode);
  }
}

export interface AdminRequest {
  readonly method?: string;
  /** After `/admin/`, with its query. */
  readonly path: string;
  readonly body?: Uint8Array<ArrayBuffer>;
  readonly timeoutMs?: number;
}

/** One request to a device's `/admin/` routes. Throws a `Failure` that says what to do. */
export async function askAdmin<Answer>(
  endpoint: Endpoint,
  { method = "GET", path, body, timeoutMs = PATIENCE_MS }: AdminRequest,
): Promise<Answer> {
  const url = new URL(`admin/${path}`, endpoint.http);
  const signal = AbortSignal.timeout(timeoutMs);
  const { status, text } = await fetch(url, {
    method,
    body,
    headers: authorization(endpoint),
    signal,
  })
    .then(async (response) => ({ status: response.status, text: await response.text() }))
    .catch((thrown: unknown) => Promise.reject(explain(endpoint, thrown)));
  if (status === 403 && text.startsWith("forbidden"))
    throw new Refused(status, `${url.host} refused: ${text.trim()}.`, EXIT.refused);
  if (!text.startsWith("{")) {
    if (status !== 404) throw explain(endpoint, Object.assign(new Error(), { status }));
    throw new Refused(
      status,
      `${url.host} has no such command. Its firmware is older than this one, or it is no Readback device.`,
      EXIT.failed,
    );
  }
  const answer = JSON.parse(text) as Answer & { error?: string };
  if (status === 200) return answer;
  throw new Refused(
    status,
    `${url.host} refused: ${answer.error}.`,
    status === 400 ? EXIT.usage : EXIT.failed,
  );
}
