import { once } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { LOCAL, OWNER } from "../../../drivers/core/rights.js";
import { isName } from "../../../mcp/mqtt/topics.js";
import { NAMED_TOKEN_PREFIX } from "../../../mcp/transport/access.js";
import { reachableAs } from "../../node/listen.js";
import { brokerOf, OFF } from "../broker-options.js";
import { parseEndpoint, parseToken } from "../endpoint.js";
import { EXIT, Failure } from "../failure.js";
import { explainListening, requireTokenBeyondLoopback } from "../listening.js";
import { interruption, print, printJson } from "../terminal.js";
import { Admission, holderOf } from "./access.js";
import type { Caller } from "./board.js";
import type { HubFlags } from "./command.js";
import { Directory, type DirectoryOptions } from "./directory.js";
import { serveHttp } from "./http.js";
import { createServer } from "./server.js";

/** Then it serves with the boards that it has, and finds the rest meanwhile. */
const START_WITHIN_MS = 8000;

export async function hub(flags: HubFlags): Promise<void> {
  const broker = brokerOf(flags);
  const urls = (flags.device ?? []).map(parseDevice);
  if (broker === OFF || (!broker && urls.length === 0))
    throw new Failure("Name a broker with --mqtt, or boards with --device.", EXIT.usage);
  const token = parseToken(flags.token);
  if (!flags.stdio) requireTokenBeyondLoopback(flags.host, token);
  const caller = { name: flags.caller ?? (token && !flags.stdio ? OWNER : LOCAL).name };
  if (!isName(caller.name))
    throw new Failure("A caller is 1 to 40 letters, digits, _ or -.", EXIT.usage);

  const interrupted = once(interruption(), "abort");
  const directory = new Directory({ broker, urls, caller });
  try {
    await Promise.race([directory.start(), sleep(START_WITHIN_MS, undefined, { ref: false })]);
    const isNamed = token?.startsWith(NAMED_TOKEN_PREFIX);
    if (flags.stdio) await overStdio(directory, isNamed ? holderOf(token!) : caller, interrupted);
    else await overHttp(directory, caller, { ...flags, token }, interrupted);
  } finally {
    await directory.close();
  }
}

async function overHttp(
  directory: Directory,
  caller: Caller,
  flags: HubFlags,
  interrupted: Promise<unknown>,
): Promise<void> {
  const { host, token } = flags;
  const hostNames = [host, hostname(), `${hostname()}.local`];
  const admission = new Admission(
    { token: () => token, hostNames, origins: [] },
    directory,
    caller,
  );
  const served = await serveHttp(directory, admission, flags).catch((thrown: unknown) =>
    Promise.reject(explainListening(thrown, flags)),
  );
  const http = `http://${reachableAs(host)}:${served.port}/mcp`;
  const count = directory.boardsOf(caller).length;
  if (flags.json) printJson({ http });
  else
    print(
      `The hub serves ${count} ${count === 1 ? "board" : "boards"} at ${http}. Ctrl-C stops it.`,
    );
  await interrupted;
  await served.close();
}

async function overStdio(
  directory: Directory,
  caller: Caller,
  interrupted: Promise<unknown>,
): Promise<void> {
  const served = serveStdio(() => {
    const server = createServer(directory, caller, true);
    server.onclose = directory.toolsChanged.add(() => {
      server.sendToolListChanged().catch(() => {});
    });
    return server;
  });
  await Promise.race([interrupted, once(process.stdin, "end")]);
  await served.close();
}

/** `URL` or `NAME=URL`. */
function parseDevice(text: string): DirectoryOptions["urls"][number] {
  const [, name, url] = /^(?:([\w-]+)=)?(.*)$/s.exec(text)!;
  const endpoint = parseEndpoint(url);
  const token = endpoint.token ?? parseToken(process.env.READBACK_DEVICE_TOKEN);
  return { name, endpoint: { ...endpoint, token } };
}
