/** The steps of a relay, for scripts that do more than switch it. Each records its evidence. */
import type { Script, Scripted } from "../core/scripted.js";
import type { Relay } from "./relay.js";
import { SwitchingOff, SwitchingOn } from "./switching.js";

/** What a pulse's receiver needs to see between two of them, unless the pulses are shorter. */
const PULSE_GAP_MS = 250;

/** `onDriven` runs in the instant that the coil is driven. */
export function* switchOn(change: Scripted, on: SwitchingOn, onDriven?: () => void): Script {
  const { relay } = on;
  const { action } = change;
  relay.stepper = change.stepper;
  change.expect(on.awaited, relay.switchMs);
  const wasOn = relay.coil.on;
  // The guard of an earlier run may not have seen that it ended, and would take this one for it.
  if (!wasOn) relay.confirmation?.stopGuarding();
  for (let isTold = false; ;) {
    let nextAtMs;
    try {
      nextAtMs = on.step(action, change.nowMs);
    } finally {
      if (on.drivenAtMs !== undefined && !wasOn) relay.lastOnId = action.id;
    }
    if (on.drivenAtMs !== undefined && !isTold) {
      isTold = true;
      relay.lostReason &&= undefined;
      onDriven?.();
    }
    // With no contact there is nothing more to see, and a busy task could miss a whole pulse.
    if (nextAtMs === undefined || (isTold && relay.expectsTimeUp && !relay.contact)) return;
    yield nextAtMs;
  }
}

export function* switchOff(change: Scripted, relay: Relay): Script {
  const off = new SwitchingOff(relay);
  relay.stepper = change.stepper;
  change.expect(off.awaited, relay.switchMs);
  for (let atMs; (atMs = off.step(change.action, change.nowMs)) !== undefined;) yield atMs;
}

/** The switch for a run whose end is its time limit, such as a pulse. */
export function timedRun(relay: Relay, durationMs: number): SwitchingOn {
  relay.expectsTimeUp = true;
  return new SwitchingOn(relay, durationMs);
}

/** Waits until the time limit has ended the run that is under way, if there is one. */
export function* awaitTimeUp(change: Scripted, relay: Relay): Script {
  const { coil } = relay;
  if (coil.offAtMs === Infinity) return;
  relay.stepper = change.stepper;
  relay.expectsTimeUp = true;
  yield* change.waitUntil(`the pulse of relay ${relay.name} to end`, coil.offAtMs);
  relay.target = false;
  coil.drop();
}

/** Waits out an earlier pulse that nobody waits for any more, and the gap after it. */
export function* awaitGap(change: Scripted, relay: Relay): Script {
  yield* awaitTimeUp(change, relay);
  if (relay.lastOnId === undefined) return;
  const gapMs = relay.profile.operate_ms + Math.min(relay.profile.pulse_ms!, PULSE_GAP_MS);
  yield* change.waitUntil("the gap between two pulses", relay.coil.changedAtMs + gapMs);
}

/** When the relay may next come on. A repeat while it is on switches nothing, unless it pulses. */
export function coolAtMs({ profile, coil, account }: Relay): number {
  if (profile.cooldown_ms === undefined) return -Infinity;
  if (!coil.hasRun) return account!.coolAtMs;
  if (!coil.on) return coil.changedAtMs + profile.cooldown_ms;
  return profile.pulse_ms === undefined ? -Infinity : coil.offAtMs + profile.cooldown_ms;
}
