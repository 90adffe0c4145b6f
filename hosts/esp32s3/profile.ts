import raw from "readback-mcp/board";
import { resolveProfile } from "../../drivers/profile.js";

/** Resolved while preloading: a bad profile fails the build, and a good one stays in flash. */
export const builtIn = resolveProfile(raw, "the board profile");
