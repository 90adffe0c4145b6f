/** Starts to ask this SNTP server. Call it once. */
export function startTimeOfDay(server: string): void {
  native("xs_readback_time_start").call(undefined, server);
}

/** Since 1970, or 0 until a server has answered. */
export function timeOfDayMs(): number {
  return native("xs_readback_time_of_day_ms").call(undefined) as number;
}
