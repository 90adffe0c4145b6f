import type { Profile } from "../../drivers/profile.js";
import type { PowerButtonProfile } from "../../drivers/config/board.js";
import { UART_TX_PIN } from "../../mcp/admin/stored-profile.js";
import type { Device } from "../../mcp/tools/api.js";
import type { LastRun } from "./crashes.js";
import { parkOutputs } from "./io.js";

/** What must stay free for the radio and lwIP to serve the connections that there are. */
const RESERVE_BYTES = 16 * 1024;

/** Throws until Wi-Fi has been started, because the radio's noise is what makes them random. */
export function randomBytes(count: number): Uint8Array {
  return new Uint8Array(native("xs_readback_random").call(undefined, count) as ArrayBuffer);
}

export function restart(): void {
  native("xs_readback_restart").call(undefined);
}

export function lastRun(): LastRun {
  return {
    resetReason: resetReason(),
    cause: native("xs_readback_crash_cause").call(undefined) as string | undefined,
    quickCrashes: native("xs_readback_quick_crashes").call(undefined) as number,
    keepQuickCrashes: (count) =>
      void native("xs_readback_keep_quick_crashes").call(undefined, count),
  };
}

/**
 * Whether the system's heap can take one more connection or action. JavaScript's heap is not part
 * of it.
 */
export function hasRoom(): boolean {
  return freeBytes() >= RESERVE_BYTES;
}

export function preparePins(profile: Profile): void {
  parkOutputs(profile);
  if (profile.reserved_pins?.includes(UART_TX_PIN))
    native("xs_readback_float_pin").call(undefined, UART_TX_PIN);
  if (resetReason() === "power_button") native("xs_readback_release_pins").call(undefined);
}

/** After the firmware has shut down. The board starts afresh when the button is pressed. */
export function powerDown(profile: Profile, { pin, active_low }: PowerButtonProfile): void {
  parkOutputs(profile);
  for (const rail of profile.power_pins ?? [])
    native("xs_readback_park_pin").call(undefined, rail, 0);
  native("xs_readback_power_down").call(undefined, pin, !active_low);
}

/** What this start found amiss, a sentence each. */
export function systemWarnings({ psram }: Profile): string[] {
  const warnings: string[] = [];
  if (psram !== "none" && psramBytes() === 0)
    warnings.push(
      `The profile names ${psram} PSRAM, and this image found none. It runs with the small heap.`,
    );
  if (native("xs_readback_nvs_was_erased").call(undefined))
    warnings.push("The settings' flash held another firmware's data, and was erased.");
  return warnings;
}

export function addSystemStatus(status: Device["status"]): void {
  status.add("reset_reason", resetReason);
  // JavaScript's heap is allocated once at start-up, so this is the internal RAM that is left for
  // Wi-Fi and TCP.
  status.add("memory", () => ({
    free_bytes: freeBytes(),
    least_free_bytes: native("xs_readback_least_free_bytes").call(undefined) as number,
    largest_free_block_bytes: native("xs_readback_largest_block_bytes").call(undefined) as number,
    least_free_stack_bytes: native("xs_readback_least_stack_bytes").call(undefined) as number,
    psram_bytes: psramBytes(),
    free_psram_bytes: native("xs_readback_free_psram_bytes").call(undefined) as number,
  }));
  status.warn(() =>
    hasRoom() ? undefined : "The system's memory is nearly used up, so new work is refused.",
  );
}

function resetReason(): string {
  return native("xs_readback_reset_reason").call(undefined) as string;
}

function freeBytes(): number {
  return native("xs_readback_free_bytes").call(undefined) as number;
}

export function psramBytes(): number {
  return native("xs_readback_psram_bytes").call(undefined) as number;
}
