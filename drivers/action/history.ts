import type { Outcome } from "./outcome.js";

export const HISTORY_ENTRIES = 32;
const HISTORY_CHARS = 14_000;
const KEPT_SEEN = 8;

/**
 * The outcomes of ended actions, oldest first. Those that nobody has seen yet outlast the others. They are kept as
 * JSON, which takes no slots of the XS heap.
 */
export class History {
  readonly #seen: string[] = [];
  readonly #unseen: string[] = [];
  #chars = 0;

  add(outcome: Outcome, delivered: boolean): void {
    const json = JSON.stringify(outcome);
    (delivered ? this.#seen : this.#unseen).push(json);
    this.#chars += json.length;
    while (this.#seen.length + this.#unseen.length > HISTORY_ENTRIES || this.#chars > HISTORY_CHARS) {
      const list = this.#seen.length > KEPT_SEEN || this.#unseen.length === 0 ? this.#seen : this.#unseen;
      this.#chars -= list.shift()!.length;
    }
  }

  find(id: string): Outcome | undefined {
    const field = `"action_id":${JSON.stringify(id)}`;
    // The first such field is the envelope's own; a maker's details may hold another.
    const hasId = (json: string): boolean => json.startsWith(field, json.indexOf('"action_id":'));
    const index = this.#unseen.findIndex(hasId);
    if (index >= 0) this.#seen.push(...this.#unseen.splice(index, 1));
    const json = this.#seen.find(hasId);
    return json === undefined ? undefined : (JSON.parse(json) as Outcome);
  }
}
