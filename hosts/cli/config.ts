import { READBACK_COMMAND as command } from "../node/readback-command.js";
import { hostConfig, type AiHost } from "../shared/host-config.js";
import type { Endpoint } from "./endpoint.js";
import { warn } from "./terminal.js";

/**
 * Only the text to paste goes to standard output, so it can be piped. It is the one output that
 * holds the token.
 */
export function config(host: AiHost, { http, token }: Endpoint, name: string): void {
  const { title, instruction, text } = hostConfig(host, { url: http, token, name, command });
  warn(`${title}: ${instruction}\n`);
  console.log(text);
  if (token) warn("\nThis holds the device's token: keep it out of version control.");
  else if (!/^(localhost|127\.[\d.]+|\[::1])$/.test(new URL(http).hostname)) {
    warn("\nA device on the network needs its token. Run this again with --token.");
  }
}
