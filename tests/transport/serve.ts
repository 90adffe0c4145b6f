/** The protocol core and its transports around tools of a test's choosing. */
import { createHash, randomBytes } from "node:crypto";
import { Memory } from "../../drivers/core/memory.js";
import { createClock } from "../../hosts/node/clock.js";
import { listen } from "../../hosts/node/listen.js";
import { nodePlatform } from "../../hosts/node/platform.js";
import { McpServer } from "../../mcp/protocol/server.js";
import { Endpoint } from "../../mcp/transport/endpoint.js";

export const { scanner } = nodePlatform();

export const textResult = (text) => ({ content: [{ type: "text", text }] });

export function fixtureTool(name, call, description = {}) {
  return {
    name,
    call,
    describe: () => ({
      title: name,
      description: `The fixture ${name}`,
      inputSchema: { type: "object" },
      ...description,
    }),
    refuse: (code, message) => ({
      ...textResult(message),
      structuredContent: { code },
      isError: true,
    }),
  };
}

export function endpointFor({
  tools,
  resources = [],
  clock = createClock(console.error),
  serverClock = clock,
  access,
  hasRoom,
  memory = new Memory(),
  log = console.error,
}) {
  const info = { name: "fixtures", version: "1" };
  const instructions = () => "For tests.";
  return new Endpoint({
    server: new McpServer({
      info,
      instructions,
      tools,
      resources,
      clock: serverClock,
      log,
      memory,
      scanner,
    }),
    scanner,
    memory,
    access: { token: () => undefined, hostNames: [], origins: [], ...access },
    sha1Base64: (text) => createHash("sha1").update(text).digest("base64"),
    randomBytes,
    hasRoom,
    clock,
    log,
  });
}

/** On a free loopback port. */
export async function serve(options) {
  const endpoint = endpointFor(options);
  const listener = await listen("127.0.0.1", 0, (socket) => endpoint.accept(socket));
  return {
    http: `http://127.0.0.1:${listener.port}/mcp`,
    ws: `ws://127.0.0.1:${listener.port}/mcp`,
    announceNewTools: () => endpoint.announceNewTools(),
    stop() {
      listener.close();
      endpoint.close();
    },
  };
}
