import { once } from "node:events";
import { messageOf } from "../../drivers/core/errors.js";
import type { Endpoint } from "./endpoint.js";
import { Failure, systemCode } from "./failure.js";
import { interruption, print, printJson } from "./terminal.js";
import { Relay } from "./workbench-relay.js";
import { WorkbenchServer } from "./workbench-server.js";

const DEFAULT_PORT = 8082;

export interface WorkbenchFlags {
  readonly port?: number;
  readonly bench: boolean;
  readonly json?: boolean;
}

export async function workbench(endpoint: Endpoint, flags: WorkbenchFlags): Promise<void> {
  const relay = new Relay(endpoint);
  await relay.check();
  const server = new WorkbenchServer({ endpoint, relay, showsBench: flags.bench });
  const url = await listen(server, flags.port);
  const interrupted = once(interruption(), "abort");
  if (flags.json) printJson({ workbench: url });
  else print(`The workbench for ${new URL(endpoint.http).host} is at ${url}\nCtrl-C stops it.`);
  await interrupted;
  relay.close();
  server.close();
}

async function listen(server: WorkbenchServer, port: number | undefined): Promise<string> {
  try {
    return await server.listen(port ?? DEFAULT_PORT);
  } catch (thrown) {
    const isInUse = systemCode(thrown) === "EADDRINUSE";
    if (isInUse && port === undefined) return server.listen(0);
    const cause = isInUse ? "is in use" : `cannot be used (${messageOf(thrown)})`;
    throw new Failure(
      `Port ${port ?? DEFAULT_PORT} ${cause}. Choose another with --port; 0 picks a free one.`,
    );
  }
}
