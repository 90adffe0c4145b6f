import { Settings } from "../../drivers/config/settings.js";
import { VirtualClock } from "../../hosts/node/virtual-clock.js";
import { Faults } from "../../hosts/virtual-board/faults.js";
import { Flash } from "../../hosts/virtual-board/flash.js";
import { Timeline } from "../../hosts/virtual-board/timeline.js";

/**
 * The virtual board's flash, and `boot`, which cuts the power of the last `Settings` and starts a
 * new one on it.
 */
export function flashRig(clock = new VirtualClock()) {
  const faults = new Faults(new Timeline(clock), ["storage_fail"], () => {});
  const flash = new Flash({
    get isFailing() {
      return faults.has("storage_fail");
    },
  });
  let settings;
  const boot = () => {
    settings?.close();
    flash.restorePower();
    return (settings = new Settings(flash, clock));
  };
  return { clock, faults, flash, boot };
}
