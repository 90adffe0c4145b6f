export type JsonObject = { readonly [key: string]: unknown };
export type Json =
  string | number | boolean | null | readonly Json[] | { readonly [key: string]: Json | undefined };

const MAX_COPY_CHARS = 4000;
const ENVELOPE_FIELDS =
  "status action_id target actual elapsed_ms queued_ms evidence error message replayed";

/** The JSON of what a maker's code returned. Throws if there is none, or too much. */
export function boundedJson(value: unknown): string | undefined {
  const json = JSON.stringify(value) as string | undefined;
  if (json && json.length > MAX_COPY_CHARS)
    throw new Error(`more than ${MAX_COPY_CHARS} characters of JSON`);
  return json;
}

/** What a tool can aim at and read back. */
export type Value = string | number | boolean;

export const STATUSES = [
  "confirmed",
  "unverified",
  "accepted",
  "timeout",
  "failed",
  "rejected",
  "cancelled",
] as const;
export type Status = (typeof STATUSES)[number];
export type ErrorStatus = Exclude<Status, "confirmed" | "unverified" | "accepted">;

/** A maker's own kinds are lower-case words joined by _, such as "flow_meter". */
export type EvidenceKind =
  | "register_readback"
  | "dma_drain"
  | "pad_level"
  | "contact_feedback"
  | "pwm_readback"
  | "position_feedback"
  | "microphone"
  | "sensor_reading"
  | "end_stop"
  | "meter"
  | (string & {});

export type Evidence = {
  readonly kind: EvidenceKind;
  readonly at_ms: number;
  readonly detail: string;
};

/** The result of every tool that acts. Times count from the arrival of the call. */
export type Envelope = {
  readonly status: Status;
  readonly action_id: string;
  readonly target: Value | null;
  readonly actual: Value | null;
  readonly elapsed_ms: number;
  readonly queued_ms?: number;
  readonly evidence: readonly Evidence[];
  readonly error?: { readonly code: string; readonly message: string };
  readonly [detail: string]: Json | undefined;
};

export interface Outcome {
  readonly envelope: Envelope;
  /** By the firmware's clock. */
  readonly calledAtMs: number;
  /**
   * `actual` in words, such as "the volume is 60". Without a sensor, what the output was set to.
   */
  readonly state?: string;
  /** The envelope's fields that are the tool's own. */
  readonly details?: Readonly<Record<string, Json | undefined>>;
}

/** Adds the details to `envelope`, after its own fields. */
export function outcomeOf(
  envelope: Envelope,
  calledAtMs: number,
  state?: string,
  details?: Outcome["details"],
): Outcome {
  if (details) Object.assign(envelope, details);
  return { envelope, calledAtMs, state, details };
}

/** A copy of a maker's details that is sure to become JSON, and overwrites no field of the envelope. */
export function checkedDetails(details: Outcome["details"]): Outcome["details"] {
  const json = boundedJson(details);
  if (json === undefined) return undefined;
  const copy = Object.assign({}, JSON.parse(json)) as Record<string, Json>;
  for (const name of ENVELOPE_FIELDS.split(" ")) delete copy[name];
  return copy;
}

/**
 * Ends an action with a chosen status. Any other exception ends it as `failed` with the code
 * `exception`.
 *
 * @example throw new ActionError("i2c_error", "the codec at 0x10 did not answer", { cause });
 */
export class ActionError extends Error {
  readonly code: string;
  readonly status: ErrorStatus;

  constructor(
    code: string,
    message: string,
    options: { status?: ErrorStatus; cause?: unknown } = {},
  ) {
    super(message, { cause: options.cause });
    this.code = code;
    this.status = options.status ?? "failed";
  }
}

/** For a rule on arguments that a schema cannot state. */
export function refuseArguments(problem: string | undefined): void {
  if (problem) throw new ActionError("bad_argument", problem, { status: "rejected" });
}

/** The rejection of an action that must be on record before it acts. */
export function notRecorded(cause: unknown): ActionError {
  const message = "it is unsafe to repeat, and could not be recorded first";
  return new ActionError("storage_error", message, { status: "rejected", cause });
}
