import {
  PROFILE_ID_CHARS,
  ProfileSlots,
  type EarlyPins,
  type Slot,
} from "../../drivers/config/profile-slots.js";
import { messageOf } from "../../drivers/core/errors.js";
import type { FlashRegion } from "../../drivers/io/io.js";
import { resolveProfile, safeLevelsOf, type Profile } from "../../drivers/profile.js";

export const BUILT_IN = "built-in";
/** Not the slot's id, which would pass for that of the same profile sent again. */
export const UNUSABLE = "unusable";
/** The ROM's log makes it an output before the firmware starts. */
export const UART_TX_PIN = 43;

export interface ProfileHost {
  /** Throws if the flash has no place for a profile. */
  readonly openProfileFlash: () => FlashRegion;
  readonly builtIn: Profile;
  readonly sha256Base64: (text: string) => string;
}

/** The profile of this start: the stored one, or else the one that came with the build. */
export class StoredProfile {
  readonly profile: Profile;
  /** Undefined if the flash could not be opened. */
  readonly slots: ProfileSlots | undefined;
  /** Undefined for the built-in profile. */
  slot: Slot | undefined;
  /** Why the stored profile is not in use. */
  declare readonly problem?: string;

  /** A profile on trial uses up its one start here, unless this `onlyLooks`. Never throws. */
  constructor(
    private readonly host: ProfileHost,
    { onlyLooks = false } = {},
  ) {
    this.profile = host.builtIn;
    try {
      this.slots = new ProfileSlots(host.openProfileFlash());
    } catch {
      // A board that was flashed with an older partition table. `begin` says so.
      return;
    }
    const slot = (this.slot = this.slots.choose());
    if (!slot) return;
    try {
      // Before the text is used, so that a profile which crashes the firmware is not tried again.
      if (!slot.isKept && !onlyLooks) this.slots.mark(slot, "tried");
      const text = this.slots.textOf(slot);
      if (this.idOf(text) !== slot.id) throw new Error("its checksum does not match");
      this.profile = resolveProfile(JSON.parse(text), "it");
    } catch (thrown) {
      // Not the built-in one, whose pins may be wired to something else on this board.
      const { name, flash_mb, psram } = host.builtIn;
      this.profile = resolveProfile({ name, flash_mb, psram }, "no parts");
      this.problem = `The stored profile cannot be used, so no part runs (${messageOf(thrown)}). Send it again with readback configure.`;
    }
  }

  get id(): string {
    return this.problem ? UNUSABLE : (this.slot?.id ?? BUILT_IN);
  }

  get isOnTrial(): boolean {
    return this.slot?.isKept === false;
  }

  /** As it was sent, or the built-in one with its defaults filled in. */
  get text(): string {
    return this.slot && !this.problem
      ? this.slots!.textOf(this.slot)
      : JSON.stringify(copyOf(this.profile));
  }

  idOf(text: string): string {
    return this.host.sha256Base64(text).replace(/\W/g, "0").slice(0, PROFILE_ID_CHARS);
  }

  /** Starts a draft. */
  begin(): ProfileSlots {
    if (!this.slots)
      throw new Error("the flash has no partition for a profile; flash the board over USB once");
    this.slots.begin();
    return this.slots;
  }

  keep(): void {
    this.slots!.mark(this.slot!, "kept");
    this.slot = this.slots!.choose();
  }

  /** Stores the built-in profile, so that an image with another one leaves the wiring as it is. */
  pinDown(): void {
    if (this.slot) return;
    const { text } = this;
    const slots = this.begin();
    slots.append(new TextEncoder().encode(text));
    slots.commit(this.idOf(text), earlyPinsOf(this.profile), true);
    this.slot = slots.choose();
  }
}

export function earlyPinsOf(profile: Profile): EarlyPins {
  const safeAt = (wanted: number): number[] =>
    safeLevelsOf(profile).flatMap(({ pin, level }) => (level === wanted ? pin : []));
  const floating = profile.reserved_pins?.filter((pin) => pin === UART_TX_PIN) ?? [];
  return { low: safeAt(0), high: safeAt(1), floating };
}

/** XS cannot turn a preloaded object into JSON. */
function copyOf(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return Array.from(value, copyOf);
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, copyOf(each)]));
}
