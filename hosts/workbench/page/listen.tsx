import { useEffect, useRef, useState } from "preact/hooks";
import type { Bench } from "./bench.js";
import { ask, repeat } from "./requests.js";

const PERIOD_MS = 100;
/** How far the sound is kept behind the board, so that a late poll leaves no gap. */
const LEAD_S = 0.35;
const MAX_PIECE_MS = 1000;

/** Plays the virtual speaker through the real one. */
export function Listen({ bench, sampleRateHz }: { bench: Bench; sampleRateHz: number }) {
  const [on, setOn] = useState(false);
  const nowMs = useRef(0);
  nowMs.current = bench.state.now_ms;
  useEffect(() => {
    if (!on) return undefined;
    const audio = new AudioContext({ sampleRate: sampleRateHz });
    let heardMs = nowMs.current;
    let playAtS = 0;
    const stop = repeat(PERIOD_MS, async () => {
      const toMs = nowMs.current;
      const fromMs = Math.max(heardMs, toMs - MAX_PIECE_MS);
      heardMs = toMs;
      if (toMs <= fromMs) return;
      const wav = await ask("GET", `/workbench/sound?from_ms=${fromMs}&to_ms=${toMs}`);
      const buffer = await audio.decodeAudioData(await wav.arrayBuffer());
      const source = new AudioBufferSourceNode(audio, { buffer });
      source.connect(audio.destination);
      if (playAtS <= audio.currentTime)
        playAtS = Math.round((audio.currentTime + LEAD_S) * sampleRateHz) / sampleRateHz;
      source.start(playAtS);
      playAtS += buffer.duration;
    });
    return () => {
      stop();
      void audio.close();
    };
  }, [on, sampleRateHz]);
  return (
    <button aria-pressed={on} onClick={() => setOn(!on)}>
      Listen to the speaker
    </button>
  );
}
