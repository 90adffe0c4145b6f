import type { Fleet } from "../../mcp/mqtt/fleet.js";
import { MAX_SETTINGS_BYTES } from "../../mcp/mqtt/settings.js";
import { BROKER_STEP } from "./improv-packet.js";

/** Leaves room for the rest of an answer in one packet. */
const MAX_PROBLEM_CHARS = 160;
const CALLER = "serial";

/** Improv's `broker` command. The settings are longer than a packet, so they come in pieces. */
export class BrokerCommands {
  #json = "";

  /** Gives the strings of the answer. Throws with the cause. */
  run(fleet: Fleet | undefined, [step, text = ""]: readonly string[]): string[] {
    if (!fleet) throw new Error("the board is still starting; try again");
    const json = this.#json;
    this.#json = "";
    switch (step) {
      case BROKER_STEP.first:
      case BROKER_STEP.more:
        if (json.length + text.length > MAX_SETTINGS_BYTES)
          throw new Error(`the settings have over ${MAX_SETTINGS_BYTES} bytes`);
        this.#json = step === BROKER_STEP.first ? text : json + text;
        return [];
      case BROKER_STEP.store:
        fleet.set(new TextEncoder().encode(json), CALLER);
        break;
      case BROKER_STEP.erase:
        fleet.set(undefined, CALLER);
        break;
      case BROKER_STEP.state:
        break;
      default:
        throw new Error("the broker command has no such step");
    }
    const { state } = fleet;
    if (!state) return [];
    const problem = (state.problem ?? "").replace(/[^ -~]/g, "?").slice(0, MAX_PROBLEM_CHARS);
    return [state.name, state.connected ? "YES" : "NO", problem];
  }
}
