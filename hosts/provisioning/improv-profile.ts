/** `readback configure` over a serial port. Whoever holds the cable is an admin. */
import type { Maintenance } from "../../mcp/admin/maintenance.js";

/** What fits into one packet. */
export const TEXT_CHARS = 240;
const CALLER = "usb";

/** JSON that can be cut anywhere, and has as many bytes as characters. */
export function asAscii(json: string): string {
  return json.replace(
    /[^ -~\s]/g,
    (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** Takes a step's name and its text. Returns JSON, which is sent in several packets. */
export function serveProfileStep(
  maintenance: Maintenance,
  [step, text = ""]: readonly string[],
): string {
  if (step === "profile") return asAscii(maintenance.profileText);
  if (step === "apply") return JSON.stringify({ id: maintenance.applyProfile(CALLER) });
  if (step === "begin") maintenance.beginProfile();
  else if (step === "more") maintenance.appendProfile(new TextEncoder().encode(text));
  else if (step === "keep") maintenance.keep("profile", text);
  else if (step !== "report") throw new Error("there is no such step");
  return step === "begin" || step === "more" ? "{}" : asAscii(JSON.stringify(maintenance.report()));
}
