import type { DriverContext } from "../../drivers/core/context.js";
import type { Memory } from "../../drivers/core/memory.js";
import type { Storage } from "../../drivers/io/io.js";
import type { Profile } from "../../drivers/profile.js";
import type { Tokens } from "../admin/tokens.js";
import type { McpServer } from "../protocol/server.js";
import type { Scanner } from "../scanner/scanner.js";
import type { Toolbox } from "../tools/toolbox.js";
import type { MqttHost } from "./host.js";

/** The running firmware, as its link to a broker sees it. */
export interface Board {
  readonly context: DriverContext<Profile> & { readonly tools: Toolbox };
  readonly server: McpServer;
  readonly tokens: Tokens;
  readonly memory: Memory;
  readonly scanner: Scanner;
  readonly storage: Storage;
  readonly mqtt: MqttHost | undefined;
  readonly randomBytes: (count: number) => Uint8Array;
  readonly version: string;
}
