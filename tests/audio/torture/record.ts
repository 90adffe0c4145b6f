import { History } from "../../torture/history.js";
import { PinRecording } from "./pin-recording.js";

export function watch(record, board) {
  const { amplifier } = board;
  record.pin = new PinRecording(board, (atMs) => record.stamp(atMs));
  record.amplifierOn = new History(true);
  const { onSwitch } = amplifier;
  amplifier.onSwitch = () => {
    onSwitch();
    record.amplifierOn.set(record.stamp(), amplifier.on);
  };
  watchCodec(record, board);
}

/**
 * `record.codec` is `{ volumeDb, mute, setUp, ramping, wasReset }`: what the registers amount to,
 * and the ramp. `record.writes` counts the I2C writes.
 */
function watchCodec(record, board) {
  const { i2c, speaker, codec } = board;
  record.codec = new History({ volumeDb: [], setUp: false });
  record.writes = new History(0);
  const note = (wasReset) => {
    const { volumeDb, mute, outputsPowered, outputGain, garbled } = codec.path;
    const setUp = outputsPowered && !garbled && (mute || outputGain.every((gain) => gain === 1));
    const ramping = speaker.settledAtMs === undefined;
    record.codec.set(record.stamp(), { volumeDb, mute, setUp, ramping, wasReset });
  };
  const transfer = i2c.transfer.bind(i2c);
  i2c.transfer = (options, bytes, into) => {
    const { address, amplifier, adc } = board.profile.audio;
    const isWrite =
      bytes.length > 1 &&
      [address, amplifier?.expander?.address, adc?.address, board.powerChip && 0x34].includes(
        options.address,
      );
    if (isWrite) record.count(record.writes);
    transfer(options, bytes, into);
    if (isWrite) note(false);
  };
  const resetCodec = speaker.resetCodec.bind(speaker);
  speaker.resetCodec = () => {
    note(true);
    resetCodec();
    note(true);
  };
  board.onChange(({ part, atMs }) => {
    if (part === "gain")
      record.codec.set(record.stamp(atMs), { ...record.codec.at(Infinity), ramping: false });
  });
}

export function trace(record, add) {
  add(record.codec, codecInWords);
}

function codecInWords({ volumeDb, mute, setUp, ramping }) {
  if (!setUp) return "the codec is not set up";
  return `the codec ${ramping ? "ramps to" : "is at"} ${volumeDb.join(" and ")} dB${mute ? ", muted" : ""}`;
}
