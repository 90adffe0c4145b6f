import {
  MAX_NESTING,
  MAX_VALUES,
  PARSED_BYTES,
  PARSED_VALUES,
  SCRATCH,
  type Cost,
} from "../../drivers/core/limits.js";
import type { Memory } from "../../drivers/core/memory.js";
import { ScreenFault, type Scanner } from "../scanner/scanner.js";
import {
  badRequest,
  INTERNAL_ERROR,
  INVALID_REQUEST,
  isId,
  PARSE_ERROR,
  RpcError,
} from "./json-rpc.js";

const MAX_NAME_BYTES = 250;
/** In the `_meta` of a call that a client repeats by itself. */
export const SENT_MS_AGO = "readback/sentMsAgo";

/** Every property name that the protocol code reads from a client, the commonest first. */
const PROTOCOL_NAMES =
  "jsonrpc id method params name arguments _meta progressToken requestId result error uri cursor protocolVersion " +
  "notifications resourceSubscriptions toolsListChanged taskId taskIds extensions io.modelcontextprotocol/tasks " +
  `io.modelcontextprotocol/protocolVersion io.modelcontextprotocol/clientCapabilities ${SENT_MS_AGO}`;

/**
 * A value takes a slot, or two if it is an object. In a list it takes as many bytes as a slot has
 * on a 64-bit host.
 */
const VALUE: Cost = { slots: 2, bytes: 32 };

/** JSON.parse, of only as much of a message as anything reads. See json_screen.h. */
export class MessageParser {
  /** What the value that was parsed last takes beyond `SCRATCH`, if it is that large. */
  extraCost: Cost | undefined;
  readonly #scanner: Scanner;
  readonly #memory: Memory;
  readonly #names: Uint8Array;

  /** The arguments of `schemas` are kept, beside the protocol's own names. */
  constructor(scanner: Scanner, memory: Memory, schemas: Iterable<object>) {
    const names = new Set(PROTOCOL_NAMES.split(" "));
    for (const schema of schemas) addProperties(schema, names);
    const encoder = new TextEncoder();
    const encoded = [...names]
      .map((name) => encoder.encode(name))
      .filter(({ length }) => length <= MAX_NAME_BYTES);
    this.#names = new Uint8Array(encoded.reduce((sum, { length }) => sum + 1 + length, 0));
    let at = 0;
    for (const name of encoded) {
      this.#names[at] = name.length;
      this.#names.set(name, at + 1);
      at += 1 + name.length;
    }
    this.#scanner = scanner;
    this.#memory = memory;
  }

  /** Throws an `RpcError`. */
  parse(message: Uint8Array): unknown {
    const measured = this.#scanner.measure(message, this.#names);
    if (measured < 0) throw this.refusal(measured, message);
    const byteCount = measured & 0xffff;
    const valueCount = measured >> 16;
    this.extraCost = undefined;
    if (byteCount > PARSED_BYTES || valueCount > PARSED_VALUES)
      this.makeRoom(byteCount, valueCount, message);
    return JSON.parse(this.#scanner.keep(message, this.#names, byteCount));
  }

  /**
   * It is needed within this task only, so what counts is the heap that is really free, promised or
   * not.
   */
  private makeRoom(byteCount: number, valueCount: number, message: Uint8Array): void {
    const value = { slots: valueCount * VALUE.slots, bytes: byteCount + valueCount * VALUE.bytes };
    // Its text is alive beside it while it is parsed, and the scratch space only afterwards.
    const peak = {
      slots: value.slots + SCRATCH.slots,
      bytes: value.bytes + Math.max(byteCount, SCRATCH.bytes),
    };
    if (!this.#memory.isFreeNow(peak)) {
      throw this.withId(
        INTERNAL_ERROR,
        "the device has no memory for so long a message just now",
        message,
      );
    }
    this.extraCost = {
      slots: Math.max(0, value.slots - PARSED_VALUES * VALUE.slots),
      bytes: Math.max(0, value.bytes - PARSED_BYTES - PARSED_VALUES * VALUE.bytes),
    };
  }

  private refusal(fault: number, message: Uint8Array): RpcError {
    if (fault === ScreenFault.notUtf8)
      return new RpcError(PARSE_ERROR, "the message is not UTF-8", { fault: "not_utf8" });
    if (fault === ScreenFault.notJson)
      return badRequest(PARSE_ERROR, "the message is not valid JSON");
    const limit =
      fault === ScreenFault.tooDeep
        ? `JSON may nest at most ${MAX_NESTING} deep`
        : `a message may hold at most ${MAX_VALUES} JSON values`;
    return this.withId(INVALID_REQUEST, limit, message);
  }

  /** So that the sender of a message that will not be parsed is not left waiting. */
  private withId(code: number, reason: string, message: Uint8Array): RpcError {
    const { id, method } = JSON.parse(this.#scanner.outline(message)) as {
      id?: unknown;
      method?: string;
    };
    const fault =
      method !== undefined
        ? "bad_notification"
        : code === INVALID_REQUEST
          ? "bad_request"
          : undefined;
    return new RpcError(code, reason, { fault, id: isId(id) ? id : undefined });
  }
}

function addProperties(schema: unknown, names: Set<string>): void {
  if (typeof schema !== "object" || schema === null) return;
  for (const [key, value] of Object.entries(schema)) {
    if (key === "properties") for (const name of Object.keys(value as object)) names.add(name);
    addProperties(value, names);
  }
}
