import type { Device } from "../../mcp/tools/api.js";

/** Throws until Wi-Fi has been started, because the radio's noise is what makes them random. */
export function randomBytes(count: number): Uint8Array {
  return new Uint8Array(native("xs_readback_random").call(undefined, count) as ArrayBuffer);
}

export function restart(): void {
  native("xs_readback_restart").call(undefined);
}

export function addSystemStatus(status: Device["status"]): void {
  status.add("reset_reason", () => native("xs_readback_reset_reason").call(undefined) as string);
  // JavaScript's heap is allocated once at start-up, so this is what is left for Wi-Fi, TCP and audio.
  status.add("memory", () => ({
    free_bytes: native("xs_readback_free_bytes").call(undefined) as number,
    least_free_bytes: native("xs_readback_least_free_bytes").call(undefined) as number,
    least_free_stack_bytes: native("xs_readback_least_stack_bytes").call(undefined) as number,
  }));
}
