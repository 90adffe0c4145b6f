import type { Change } from "../action/change.js";
import type { Json } from "../action/outcome.js";
import type { Clock } from "../clock.js";
import { Phase, Reading } from "./core.js";
import type { Playback } from "./playback.js";
import { AUDIO, type SignalPath } from "./signal-path.js";

/** Holds the one playback that may sound at a time. */
export class Player {
  readonly clock: Clock;
  readonly path: SignalPath;
  current: Playback | undefined;

  constructor(clock: Clock, path: SignalPath) {
    this.clock = clock;
    this.path = path;
  }

  /** Cancels what plays. What is already in the DMA ring still leaves. */
  silence(code: string, message: string): void {
    this.current?.cancel(code, message);
    this.path.output.core.stop();
  }

  /** Needs no bus, so it works when the codec does not answer. */
  stop(): Change<string> {
    const { output } = this.path;
    let fenced = false;
    return {
      resource: AUDIO,
      target: "stopped",
      durationMs: this.path.settleMs(),
      evidence: ["dma_drain"],
      run: async (action) => {
        this.silence("stopped", "stop_audio stopped it");
        output.fence();
        fenced = true;
        action.observed("dma_drain", await output.drain(action));
      },
      // An earlier fence says nothing of a playback that was cut off after it, whose sound is still in the ring.
      read: () => (fenced && output.drained && output.core.read(Reading.phase) === Phase.stopped ? "stopped" : null),
      describe: () => "the audio is stopped",
    };
  }

  status(): Json {
    const { current } = this;
    const underruns = this.path.output.core.read(Reading.underruns);
    if (!current) return { state: "idle", underruns };
    current.measure();
    return { state: current.playedMs > 0 ? "playing" : "starting", played_ms: current.playedMs, underruns };
  }
}
