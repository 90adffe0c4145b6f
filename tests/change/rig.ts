/** A virtual device whose profile and image are changed as the command line does it, on the virtual clock. */
import { imageOf, verifyImage } from "../../hosts/node/image/app-image.js";
import { startVirtualDevice } from "../../hosts/node/testing.js";
import { HEAD_BYTES } from "../../mcp/admin/image.js";
import { PIECE_BYTES } from "../../mcp/admin/updating.js";
import { ask } from "../rights/rig.js";

export const OLD = {
  name: "shed",
  relays: { pump: { pin: 21, active_low: true }, lamp: { pin: 4 } },
};
export const NEW = {
  name: "shed",
  relays: { pump: { pin: 21, active_low: true }, fan: { pin: 5, active_low: true } },
};
/** Longer than a restart, and much shorter than a trial. */
export const RESTART_MS = 1000;

export function image(version, traits = {}, fillingBytes = 9000) {
  const parts = { audio: true, power_button: true, checks_signatures: false };
  const filling = Buffer.alloc(fillingBytes, version);
  return imageOf({ version, psram: "none", flash_mb: 16, slots: 2, ...parts, ...traits }, filling);
}

export const hashOf = (bytes) => verifyImage(bytes).hash;

export async function shed(options = {}) {
  const moves = [];
  const wire = (board) =>
    board.onChange((change) => change.part === "relay" && change.value && moves.push(change));
  const device = await startVirtualDevice({ board: OLD, wire, ...options });
  const { clock } = device;
  const admin = (line, body, token = options.token) =>
    ask(device, line.replace(" ", " /admin/device"), { body, token });
  const report = async () => (await admin("GET ")).body;
  const reconnect = async () => void (device.client = await device.connect());
  const restarted = async () => {
    await clock.advance(RESTART_MS);
    await reconnect();
    return report();
  };
  const begin = (bytes, { size = bytes.length, hash = hashOf(bytes) } = {}) =>
    admin(`PUT /image?size=${size}&hash=${hash}`, bytes.subarray(0, HEAD_BYTES));
  const piece = (bytes, at) => admin(`PATCH /image?at=${at}`, bytes.subarray(at, at + PIECE_BYTES));

  return {
    device,
    clock,
    /** Every contact that closed, on any wiring. */
    moves,
    admin,
    report,
    restarted,
    begin,
    piece,
    sendProfile: (profile) => admin("PUT /profile", JSON.stringify(profile)),
    keep: (what, id) => admin(`POST /${what}/keep?id=${id}`),
    async sendImage(bytes, announced) {
      let answer = await begin(bytes, announced);
      while (answer.body.state === "writing") answer = await piece(bytes, answer.body.written);
      return answer;
    },
    relayNames: async () =>
      Object.keys(JSON.parse(device.firmware.status.read().json).relays ?? {}),
    history: async () => (await device.call("get_history", {})).entries,
  };
}
