/**
 * A cover with a one-button opener. A pulse stops it if it is running, and otherwise sends it the
 * other way than last time. So a pulse too many is never harmless.
 */
import type { Action, Change } from "../core/change.js";
import { DEEP_SCRIPT, type ActionCost } from "../core/limits.js";
import type { Script } from "../core/scripted.js";
import {
  awaitGap,
  awaitTimeUp,
  coolAtMs,
  switchOff,
  switchOn,
  timedRun,
} from "../relay/strokes.js";
import { opposite, type End } from "./end-stops.js";
import { Halting } from "./halting.js";
import { Moving, type Arrival } from "./moving.js";

/** How long a stop waits for a run to leave its end stop. Until then a pulse could start it. */
const LEAVE_MS = 3000;

export class OpenerMoving extends Moving {
  /** From driving the relay until it is known to have closed. */
  declare private isPressing?: boolean;
  /** Stands in for the action during pulses that are no evidence, since it holds only so many. */
  declare private unrecorded?: Action;

  override get cost(): ActionCost {
    return DEEP_SCRIPT;
  }

  override get action(): Action {
    return this.unrecorded ?? super.action;
  }

  /** A cancelled pulse runs on, and so does the opener. */
  makeSafe(status: string): void {
    const { cover } = this;
    if (status === "cancelled") return;
    if (this.isPressing) cover.beginRun(undefined, false);
    cover.dropCoils();
  }

  /** A run that is under way gets its time, since a pulse would only stop it. */
  protected override *begin(): Script<End | undefined> {
    const { cover } = this;
    const relay = cover.opener!;
    for (;;) {
      for (let run; (run = cover.run); yield run.untilMs)
        this.expect(`cover ${cover.name} to end its run`, run.untilMs - this.nowMs);
      const from = yield* this.look();
      if (cover.run) continue;
      if (from === this.target || this.mayBeThere(from)) return from;
      yield* awaitGap(this, relay);
      yield* this.waitUntil(`the cooldown of relay ${relay.name}`, coolAtMs(relay));
      // Somebody may have pressed the wall button meanwhile.
      if ((yield* this.look()) === from && !cover.run) return from;
    }
  }

  protected *move(from: End | undefined): Script {
    const { cover, target } = this;
    if (this.mayBeThere(from)) return yield* this.stay();
    const arrival =
      target === "open" && !from && cover.lastDirection === target && cover.stops.closed
        ? yield* this.turnRound()
        : yield* this.runTo(from);
    const isBlind = !cover.stops.open && !cover.stops.closed;
    this.conclude(arrival, `was pulsed${isBlind ? ", which may have sent it either way" : ""}`);
  }

  /** With no end stop at the target, a pulse might send it away from there. */
  private mayBeThere(from: End | undefined): boolean {
    const { stops, lastDirection, wasHalted } = this.cover;
    if (from || stops[this.target] || wasHalted) return false;
    return stops[opposite(this.target)] !== undefined || lastDirection === this.target;
  }

  private *stay(): Script {
    const { cover, target } = this;
    yield* awaitTimeUp(this, cover.opener!);
    yield* switchOff(this, cover.opener!);
    cover.sendTo(target);
    const why = cover.stops[opposite(target)]
      ? `is not ${opposite(target)}`
      : "was last sent there";
    this.unseen = `cover ${cover.name} was not moved, as it ${why} and may be ${target} already`;
  }

  /** From part-way, the first run may go to the other end. One from an end is never repeated. */
  private *runTo(from: End | undefined): Script<Arrival> {
    const { cover, target } = this;
    const origin = opposite(target);
    const goesAway = !from && cover.lastDirection === target;
    const mayGoAway = !from && cover.lastDirection !== origin;
    const arrival = yield* this.travel(from, yield* this.press(goesAway ? origin : target));
    if (goesAway && arrival === "time_up" && cover.stops[origin]) throw this.missed(origin);
    if (arrival === origin ? !mayGoAway : !goesAway || arrival !== "time_up") return arrival;
    const again = yield* this.begin();
    return again === target ? target : yield* this.travel(again, yield* this.press(target));
  }

  /** Its next run is a closing one. That is stopped at once, so that it closes on nothing. */
  private *turnRound(): Script<Arrival> {
    const { cover } = this;
    this.unrecorded = Object.assign(Object.create(this.action) as Action, { observed() {} });
    yield* this.press("closed");
    yield* awaitGap(this, cover.opener!);
    if (!(yield* this.look()) && cover.run) yield* this.press(undefined);
    yield* awaitGap(this, cover.opener!);
    this.unrecorded = undefined;
    const from = yield* this.look();
    return from === "open" ? from : yield* this.travel(from, yield* this.press("open"));
  }

  /** One pulse, which starts a run towards `to`, or else stops one. Returns when its time is up. */
  private *press(to: End | undefined): Script<number> {
    const { cover } = this;
    const relay = cover.opener!;
    const on = timedRun(relay, relay.profile.pulse_ms!);
    yield* switchOn(this, on, () => {
      this.isPressing = true;
      cover.sendTo(this.target);
      if (to) cover.beginRun(to, true);
      else cover.haltRun();
    });
    this.isPressing = false;
    yield* awaitTimeUp(this, relay);
    yield* switchOff(this, relay);
    return on.drivenAtMs! + cover.profile.travel_ms;
  }
}

/** It takes no notice of a cooldown. */
export class OpenerHalting extends Halting implements Change<string> {
  get durationMs(): number {
    const { profile, switchMs } = this.cover.opener!;
    return 5 * profile.pulse_ms! + 4 * switchMs + LEAVE_MS;
  }

  /** Only a pulse makes an opener safe, and one that is under way must stay whole. */
  makeSafe(status: string): void {
    if (status !== "cancelled") this.cover.dropCoils();
  }

  protected *halt(): Script<string> {
    const { cover } = this;
    const relay = cover.opener!;
    yield* cover.run?.isOurs ? awaitGap(this, relay) : awaitTimeUp(this, relay);
    let pulseCount = 0;
    while (yield* this.awaitLeaving()) {
      const pulse = timedRun(relay, relay.profile.pulse_ms!);
      pulse.isStop = true;
      yield* switchOn(this, pulse, () => {
        cover.haltRun();
        cover.target = null;
      });
      yield* awaitTimeUp(this, relay);
      if (++pulseCount > 1 || !cover.run) break;
      // It reached its end stop just before the pulse, which then set it off again.
      cover.beginRun(cover.run.to, true);
      yield* awaitGap(this, relay);
    }
    yield* switchOff(this, relay);
    if (pulseCount === 1) return `cover ${cover.name} was given one pulse to stop it`;
    if (pulseCount === 2)
      return `cover ${cover.name} was given two pulses to stop it, as the first set it off again from its end stop`;
    const doubt = cover.run ? ", though it may be moving: a pulse could as well start it" : "";
    return `cover ${cover.name} was not pulsed, as no run of the device's own was seen${doubt}`;
  }

  /** Whether a run of ours is between the end stops. Those that cannot be read do not prevent a stop. */
  private *awaitLeaving(): Script<boolean> {
    const { cover } = this;
    const untilMs = this.nowMs + LEAVE_MS;
    while (cover.run?.isOurs) {
      let end;
      try {
        end = yield* this.look();
      } catch {
        return true;
      }
      if (!end) return cover.run?.isOurs === true;
      if (this.nowMs >= untilMs || !cover.run) break;
      const atMs = Math.min(untilMs, cover.run.untilMs);
      this.expect(`cover ${cover.name} to leave its end stop`, atMs - this.nowMs);
      yield atMs;
    }
    return false;
  }
}
