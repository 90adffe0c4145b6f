import { messageOf, orNull, type Log } from "../../drivers/core/errors.js";
import type { DeviceStatus } from "../../drivers/core/device-status.js";
import { MAX_PROFILE_BYTES } from "../../drivers/core/limits.js";
import type { Memory } from "../../drivers/core/memory.js";
import type { JsonObject } from "../../drivers/core/outcome.js";
import type { Journal } from "../../drivers/journal/journal.js";
import { Ring } from "../../drivers/journal/rings.js";
import type { Profile } from "../../drivers/profile.js";
import { classOf, type ImageClass, type ImageSlots } from "./image.js";
import { ProfileCheck } from "./profile-check.js";
import { Refusal } from "./refusal.js";
import { earlyPinsOf, type StoredProfile } from "./stored-profile.js";
import { gistOf, Trial, type TrialHost, type What } from "./trial.js";
import { Updating } from "./updating.js";

/** Long enough for the last answers to leave. */
const RESTART_DELAY_MS = 150;

export interface MaintenanceHost extends TrialHost {
  readonly stored: StoredProfile;
  /** Left out by a host that has no images. */
  readonly slots?: ImageSlots;
  /** Why this host cannot run a profile that is valid, if it cannot. */
  readonly profileMisfit?: (profile: Profile) => string | undefined;
  readonly log: Log;
}

/** The firmware, once it has started. */
export interface Maintained {
  readonly journal: Journal;
  readonly status: DeviceStatus;
  readonly memory: Memory;
  /** What a restart would cut short, in words. */
  moving(): string | undefined;
  /** Makes the outputs safe and closes the connections. */
  shutDown(): Promise<void>;
}

/**
 * Changes the device's profile or its image. Either gets one start on trial, and stays only if
 * whoever asked for it reaches the device again. A host makes this first, so that the trial's time
 * runs even if the firmware never starts.
 */
export class Maintenance {
  readonly trial: Trial;
  declare isRestarting?: true;
  declare private firmware?: Maintained;
  declare private check?: ProfileCheck;
  declare private updating?: Updating;
  declare private hasDraft?: boolean;

  constructor(private readonly host: MaintenanceHost) {
    const { stored, slots } = host;
    const what = orNull(() => slots?.isOnTrial())
      ? "image"
      : stored.isOnTrial
        ? "profile"
        : undefined;
    this.trial = new Trial(host, what, this.idOf.bind(this), this.goBack.bind(this));
  }

  /** Whether clients may know other tools from the last run. */
  get followsChange(): boolean {
    return this.trial.planned !== undefined;
  }

  /** The firmware has started, and is about to serve. */
  started(firmware: Maintained): void {
    const { trial } = this;
    const { failures } = firmware.status;
    this.firmware = firmware;
    if (trial.verdict) this.noteVerdict();
    if (!trial.what) return;
    const { problem } = this.host.stored;
    if (trial.what === "profile" && problem) this.goBack(problem);
    else if (failures.length > (trial.planned?.failures ?? 0)) this.goBack(failures.join("; "));
  }

  warning(): string | undefined {
    const { verdict } = this.trial;
    const back = verdict?.why && `A new ${verdict.what} was rolled back: ${verdict.why}`;
    return this.host.stored.problem ?? back;
  }

  report(): JsonObject {
    const { stored, slots } = this.host;
    const { what, verdict } = this.trial;
    return {
      boot: this.running.journal.bootId,
      name: stored.profile.name,
      profile: stored.id,
      image: slots && {
        hash: slots.hash(),
        key: slots.key(),
        ...(classOf(slots.head()) as ImageClass),
      },
      on_trial: what,
      restarting: this.isRestarting,
      last_change: verdict,
      update: this.updating?.report(),
      warnings: this.running.status.warnings(),
    };
  }

  get profileText(): string {
    return this.host.stored.text;
  }

  beginProfile(): void {
    this.requireIdle();
    this.hasDraft = false;
    this.host.stored.begin();
    this.hasDraft = true;
  }

  appendProfile(bytes: Uint8Array): void {
    const { slots } = this.host.stored;
    this.requireDraft();
    if (slots!.draft.length + bytes.length > MAX_PROFILE_BYTES)
      throw new Refusal(
        400,
        `a profile has at most ${MAX_PROFILE_BYTES} bytes, without its white space`,
      );
    slots!.append(bytes);
  }

  /** Checks the draft, and restarts with it on trial. Returns its id. */
  applyProfile(caller: string): string {
    const { stored, profileMisfit } = this.host;
    this.requireDraft();
    this.hasDraft = false;
    const { draft } = stored.slots!;
    const profile = (this.check ??= new ProfileCheck(this.running.memory)).resolve(draft);
    const misfit = profileMisfit?.(profile);
    if (misfit) throw new Refusal(400, misfit);
    const id = stored.idOf(new TextDecoder().decode(draft));
    this.plan("profile", id, caller, () => stored.slots!.commit(id, earlyPinsOf(profile), false));
    this.restart();
    return id;
  }

  /** Drops an update that was under way. */
  beginUpdate(head: Uint8Array, size: number, hash: string, caller: string): Updating {
    const { slots, stored, clock } = this.host;
    if (!slots) throw new Refusal(409, "this device runs in a simulator that has no images");
    Updating.check(slots, stored.profile, head, size);
    this.updating?.fail("another update began");
    this.requireIdle();
    this.hasDraft = false;
    const restartInto = (): void => {
      stored.pinDown();
      this.plan("image", hash, caller, () => slots.activate());
      this.restart();
    };
    const device = { clock, moving: () => this.running.moving(), restartInto };
    return (this.updating = new Updating(slots, device, head, size, hash));
  }

  get update(): Updating {
    if (this.updating) return this.updating;
    throw new Refusal(409, "no update is under way: the device has restarted, or none was begun");
  }

  /** Ends the trial of what has this id. Asking again after a lost answer does no harm. */
  keep(what: What, id: string): void {
    const { trial, host } = this;
    if (this.idOf(what) !== id) throw new Refusal(409, `another ${what} runs`);
    if (this.isRestarting) throw new Refusal(409, "the device is restarting");
    if (trial.what !== what) return;
    const known = String(trial.planned?.warnings);
    const warnings = this.running.status.warnings().filter((line) => !known.includes(gistOf(line)));
    if (what === "image" && warnings.length > 0) {
      const why = `it has warnings that the old image had not: ${warnings.join(" ")}`;
      this.goBack(why);
      throw new Refusal(409, why);
    }
    if (what === "image") host.slots!.keep();
    else host.stored.keep();
    trial.conclude();
    this.noteVerdict();
  }

  private get running(): Maintained {
    if (this.firmware) return this.firmware;
    throw new Refusal(503, "the device is still starting");
  }

  private idOf(what: What): string {
    return what === "image" ? (this.host.slots?.hash() ?? "") : this.host.stored.id;
  }

  private requireIdle(): void {
    const { what } = this.trial;
    if (this.isRestarting) throw new Refusal(409, "the device is restarting");
    if (what)
      throw new Refusal(
        409,
        `a new ${what} is on trial, and goes back by itself unless it is kept; try again after that`,
      );
    const state = this.updating?.state;
    if (state && state !== "failed") throw new Refusal(409, "an update is under way");
  }

  private requireDraft(): void {
    this.requireIdle();
    if (!this.hasDraft) throw new Refusal(409, "no profile was begun");
  }

  private plan(what: What, id: string, caller: string, make: () => void): void {
    const { status } = this.running;
    const warnings = what === "image" ? [...new Set(status.warnings().map(gistOf))].join() : "";
    this.trial.plan({ what, id, caller, failures: status.failures.length, warnings }, make);
  }

  private goBack(why: string): void {
    if (this.isRestarting) return;
    const short = messageOf(why);
    this.host.log(`going back from the new ${this.trial.what}: ${short}`);
    this.trial.noteWhy(short);
    this.restart();
  }

  private restart(): void {
    const { clock, restart, log } = this.host;
    this.isRestarting = true;
    const restartSoon = (): void => void clock.after(RESTART_DELAY_MS, restart);
    // In a task of its own, so that the request which led here is answered first.
    clock.after(0, () => {
      const closed = this.firmware?.shutDown() ?? Promise.resolve();
      closed
        .catch((thrown: unknown) => log(`could not shut down: ${messageOf(thrown)}`))
        .then(restartSoon, restartSoon);
    });
  }

  private noteVerdict(): void {
    const { verdict, planned } = this.trial;
    if (!verdict) return;
    const { what, outcome, id, why } = verdict;
    this.running.journal.note(
      Ring.actions,
      { type: `${what}_${outcome}`, id, why },
      { caller: planned?.caller },
    );
  }
}
