/** Requests to the program that serves the page. */

const TIMEOUT_MS = 10_000;

/** No answer came, as opposed to a refusal. */
export class Unanswered extends Error {}

/** Rejects with the bench's own words, or with plain ones in place of the browser's. */
export async function ask(method: string, path: string): Promise<Blob> {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const [response, body] = await fetch(path, { method, signal })
    .then(async (response) => [response, await response.blob()] as const)
    .catch((cause: unknown) => {
      const what = signal.aborted
        ? `did not answer within ${TIMEOUT_MS / 1000} s`
        : "could not be reached";
      throw new Unanswered(`The board ${what}, so it is not known whether that was done.`, {
        cause,
      });
    });
  if (response.ok) return body;
  const text = await body.text();
  const reason = text.startsWith("{") ? (JSON.parse(text) as { error: string }).error : text;
  throw new Error(`That was refused: ${reason.trim() || `HTTP ${response.status}`}.`);
}

export async function get<View>(path: string): Promise<View> {
  return JSON.parse(await (await ask("GET", path)).text()) as View;
}

/** Runs a step again and again, never two at once. Returns the function that stops it. */
export function repeat(
  periodMs: number,
  step: () => Promise<void>,
  onError?: (thrown: unknown) => void | Promise<void>,
): () => void {
  let stopped = false;
  const run = (): void => {
    if (stopped) return;
    void step()
      .catch((thrown: unknown) => (stopped ? undefined : onError?.(thrown)))
      .finally(() => setTimeout(run, periodMs));
  };
  run();
  return () => void (stopped = true);
}

export function sleep(ms: number): Promise<void> {
  return new Promise((wake) => setTimeout(wake, ms));
}
