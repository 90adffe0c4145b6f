import { mapValues, type KindModel, type Wiring } from "../../../hosts/virtual-board/kind-model.js";
import type { Load } from "../../../hosts/virtual-board/surroundings.js";
import { Trace } from "../../../hosts/virtual-board/trace.js";
import { tell, type World } from "../../../hosts/virtual-board/world.js";
import type { LightProfile, LightValues } from "../profile.js";

export const lightModel: KindModel<
  LightValues,
  { lights: Readonly<Record<string, Lamp>> },
  { lights: Record<string, { duty: number }> }
> = {
  faults: {},
  canHave: () => false,
  fit(wiring, profile) {
    const lights = mapValues(profile.lights, (name, part) => new Lamp(wiring, name, part));
    return {
      parts: { lights },
      state: () => ({ lights: mapValues(lights, (_, { duty }) => ({ duty })) }),
      onFault(name) {
        if (name === "pad_stuck") for (const lamp of Object.values(lights)) lamp.follow();
      },
    };
  },
};

/** A lamp that any duty above 0 lights enough for its `confirm`. */
export class Lamp implements Load {
  /** Its duty. */
  readonly trace = new Trace();
  readonly #world: World;
  readonly #name: string;
  #signal = 0;
  #duty = 0;
  #onPower: ((isPowered: boolean) => void) | undefined;

  constructor({ world, pins, surroundings }: Wiring, name: string, { pin, confirm }: LightProfile) {
    this.#world = world;
    this.#name = name;
    this.trace.add(world.timeline.nowMs, 0);
    pins.watchDuty(pin, (fraction) => {
      this.#signal = fraction;
      this.follow();
    });
    if (confirm) surroundings.confirm(this, confirm);
  }

  get what(): string {
    return `light ${this.#name}`;
  }

  /** At the pad, from 0 to 1. */
  get duty(): number {
    this.#world.timeline.catchUp();
    return this.#duty;
  }

  watch(onPower: (isPowered: boolean) => void): void {
    this.#onPower = onPower;
  }

  /** @internal After the signal or a fault has changed. */
  follow(): void {
    const world = this.#world;
    const [was, value] = [this.#duty, this.#signal];
    if (value === was || world.faults.has("pad_stuck")) return;
    this.#duty = value;
    this.trace.jump(world.timeline.nowMs, was, value);
    if (was > 0 !== value > 0) this.#onPower?.(value > 0);
    tell(world, { atMs: world.timeline.nowMs, part: "light", name: this.#name, value });
  }
}
