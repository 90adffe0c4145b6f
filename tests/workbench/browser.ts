import { chromium } from "playwright-core";
import { findProgram } from "../support/find-program.js";

export const chromiumPath = findProgram("chromium", "chromium-browser", "google-chrome");

export function launchChromium() {
  if (!chromiumPath) throw new Error("Chromium is not on the PATH");
  return chromium.launch({ executablePath: chromiumPath });
}
