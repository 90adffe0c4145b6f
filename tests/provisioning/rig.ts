import { createHash, randomBytes } from "node:crypto";
import { resolveProfile } from "../../drivers/profile.js";
import { ImprovService } from "../../hosts/provisioning/improv-service.js";
import { establishSecrets } from "../../hosts/provisioning/secrets.js";
import { NorFlash } from "../../hosts/virtual-board/nor-flash.js";
import { Maintenance } from "../../mcp/admin/maintenance.js";
import { StoredProfile } from "../../mcp/admin/stored-profile.js";
import { flashRig } from "../config/rig.js";

export const HOME = { ssid: "Café ☕", password: ' pa"ss $wörd ' };
export const ENDPOINT = "http://192.0.2.7/mcp";

const JOIN_MS = 20;
const IN_RANGE = [
  { ssid: HOME.ssid, rssi: -70, secure: true },
  { ssid: "", rssi: -30, secure: true },
  { ssid: "Guests", rssi: -80, secure: false },
  { ssid: HOME.ssid, rssi: -50, secure: true },
];

/**
 * A board as far as provisioning goes: the real service and settings, virtual flash, and two
 * networks in range.
 */
export function provisioningRig({ write, clock: givenClock, built = {} }) {
  const { clock, boot, ...storage } = flashRig(givenClock);
  const accepts = (ssid, password) =>
    ssid === HOME.ssid ? password === HOME.password : ssid === "Guests";
  const pause = () => new Promise((resolve) => clock.after(JOIN_MS, resolve));
  const board = { ...storage, clock, built, starts: 0, restart };

  const profileFlash = new NorFlash(0x10000, {});
  const maintenance = new Maintenance({
    stored: new StoredProfile({
      builtIn: resolveProfile({ name: "bare" }, "the rig"),
      openProfileFlash: () => profileFlash,
      sha256Base64: (text) => createHash("sha256").update(text).digest("base64"),
    }),
    storage: storage.flash,
    clock,
    start: { cause: "power_on" },
    restart,
    log() {},
  });

  function restart() {
    const settings = boot();
    const { token, warning } = establishSecrets(settings, board.built, randomBytes);
    const radio = {
      url: accepts(settings.secrets.ssid, settings.secrets.password) ? ENDPOINT : undefined,
      scan: () => pause().then(() => IN_RANGE),
      async connect(ssid, password) {
        await pause();
        if (!accepts(ssid, password)) throw new Error("the access point refused the password");
        radio.url = ENDPOINT;
      },
    };
    const service = new ImprovService({
      settings,
      clock,
      radio,
      token,
      version: "1.2.3",
      deviceName: "readback-a1",
      restart,
      maintenance,
    });
    Object.assign(board, {
      settings,
      token,
      warning,
      receive: service.attach(write),
      starts: board.starts + 1,
    });
  }

  restart();
  return board;
}
