import type { Action, Change } from "../core/change.js";
import { LIGHT_ACTION, type ActionCost } from "../core/limits.js";
import { Phase, Reading } from "./core.js";
import type { Player } from "./player.js";
import { AUDIO } from "./signal-path.js";

/** Ends the playback, and a recording. It needs no bus, so it works when the codec does not answer. */
export class Stopping implements Change<string> {
  readonly #player: Player;
  #fenced = false;

  constructor(player: Player) {
    this.#player = player;
  }

  get cost(): ActionCost {
    return LIGHT_ACTION;
  }

  get resource(): string {
    return AUDIO;
  }

  get target(): string {
    return "stopped";
  }

  get stops(): string {
    return "playback";
  }

  get durationMs(): number {
    return this.#player.path.fader.settleMs;
  }

  get evidence(): Change["evidence"] {
    return ["dma_drain"];
  }

  async run(action: Action): Promise<void> {
    const { output } = this.#player.path;
    this.makeSafe();
    output.fence();
    this.#fenced = true;
    action.observed("dma_drain", await output.drain(action));
  }

  makeSafe(): void {
    this.#player.silence("stopped", "stop_audio stopped it");
    this.#player.recording?.cancel("stopped", "stop_audio stopped it");
  }

  /**
   * An earlier fence says nothing of a playback that was cut off after it, whose sound is still in
   * the ring.
   */
  read(): string | null {
    const { drained, core } = this.#player.path.output;
    return this.#fenced && drained && core.read(Reading.phase) === Phase.stopped ? "stopped" : null;
  }

  describe(): string {
    return "the audio is stopped";
  }
}
