import type { VirtualBoard } from "../virtual-board/board.js";
import { mapValues } from "../virtual-board/kind-model.js";
import { columnsOf, peaksOf } from "./sound.js";
import type { RingView, SpanView } from "./views.js";

export function ringOf({ i2s: { port } }: VirtualBoard): RingView | undefined {
  if (!port) return undefined;
  port.catchUp();
  const samples = new Int16Array(port.txRing);
  const size = port.framesPerBuffer * 2;
  const peaks = Array.from({ length: port.bufferCount }, (_, buffer) => {
    let peak = 0;
    for (let at = buffer * size; at < (buffer + 1) * size; at += 2)
      peak = Math.max(peak, Math.abs(samples[at]));
    return peak / 32768;
  });
  return { frames: port.framesPerBuffer, running: port.running, position: port.position, peaks };
}

export function spanOf(
  board: VirtualBoard,
  fromMs: number,
  toMs: number,
  columns: number,
): SpanView {
  const {
    speaker,
    nowMs,
    profile: { audio },
  } = board;
  const { tape } = speaker;
  const hasCodec = audio?.codec !== "none";
  return {
    from_ms: fromMs,
    to_ms: toMs,
    ...columnsOf(speaker, fromMs, toMs, audio ? columns : 0),
    sound_from_ms: speaker.msAt(tape.end - tape.capacityFrames),
    gain_db: hasCodec ? speaker.trace.points(fromMs, toMs) : undefined,
    peaks_db: hasCodec ? undefined : peaksOf(speaker, fromMs, toMs),
    relays: mapValues(board.relays, (_, relay) => relay.trace.points(fromMs, toMs)),
    lights: mapValues(board.lights, (_, light) => light.trace.points(fromMs, toMs)),
    // What is on its way has no point yet for where it is now.
    servos: mapValues(board.servos, (_, servo) =>
      servo.trace.points(fromMs, toMs).concat([[nowMs, servo.angle]]),
    ),
    covers: mapValues(board.covers, (_, cover) =>
      cover.trace.points(fromMs, toMs).concat([[nowMs, cover.percentOpen]]),
    ),
  };
}
