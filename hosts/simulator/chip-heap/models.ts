/** The board's side of the firmware's handles. */
import type { I2SClass, I2SOptions } from "../../../drivers/audio/core.js";
import type { VirtualBoard } from "../../virtual-board/board.js";
import { mapValues } from "../../virtual-board/kind-model.js";
import {
  dispatch,
  PARTITION_IDS,
  STORAGE_ID,
  toFirmware,
  type CallbackName,
  type ClassShape,
} from "./messages.js";

type ModelClass = new (options: object) => object;

export function shapesOf({ io }: VirtualBoard): Record<string, ClassShape> {
  return mapValues(io as unknown as Record<string, ModelClass>, (_, Class) => {
    const members: Record<string, PropertyDescriptor> = {};
    for (
      let link = Class.prototype as object;
      link !== Object.prototype;
      link = Object.getPrototypeOf(link) as object
    ) {
      for (const [name, member] of Object.entries(Object.getOwnPropertyDescriptors(link))) {
        if (!Object.hasOwn(members, name) && name !== "constructor") members[name] = member;
      }
    }
    const names = Object.keys(members);
    return {
      statics: constantsOf(Class),
      methods: names.filter((name) => "value" in members[name]),
      getters: names.filter((name) => "get" in members[name]),
    };
  });
}

function constantsOf(object: object): object {
  return Object.fromEntries(Object.entries(object).filter(([, value]) => Object(value) !== value));
}

/**
 * What one run of the firmware has opened. A closed model stays, so that its use fails as it does
 * without a bridge.
 */
export class Models {
  readonly #classes: Readonly<Record<string, ModelClass>>;
  readonly #I2S: I2SClass;
  readonly #byId: object[] = [];

  constructor(board: VirtualBoard, I2S: I2SClass) {
    this.#classes = board.io as unknown as Record<string, ModelClass>;
    this.#I2S = I2S;
    this.#byId[STORAGE_ID] = board.flash;
    this.#byId[PARTITION_IDS.journal] = board.memories.journal;
    this.#byId[PARTITION_IDS.profile] = board.memories.profile;
  }

  open(className: string, options: object): { id: number; fields: object } {
    const id = this.#byId.length;
    const model = new this.#classes[className](withCallbacks(id, options));
    this.#byId.push(model);
    return { id, fields: constantsOf(model) };
  }

  openI2S(options: object): { id: number; coreId: number } {
    const id = this.#byId.length;
    const i2s = new this.#I2S(withCallbacks(id, options) as I2SOptions);
    this.#byId.push(i2s, i2s.core);
    native("xs_core_lend").call(undefined, i2s.core);
    return { id, coreId: id + 1 };
  }

  call(id: number, method: string, values: unknown[]): unknown {
    const given = values.map((value) => callbackOr(id, value));
    return dispatch(this.#byId[id], method, given);
  }

  get(id: number, name: string): unknown {
    return (this.#byId[id] as Record<string, unknown>)[name];
  }
}

function withCallbacks(id: number, options: object): object {
  return mapValues(options as Record<string, unknown>, (_, value) => callbackOr(id, value));
}

function callbackOr(id: number, value: unknown): unknown {
  const name = (value as Partial<CallbackName> | undefined)?.callbackName;
  return name === undefined
    ? value
    : (...values: unknown[]) => toFirmware("callBack", id, name, ...values);
}
