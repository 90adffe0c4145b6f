import { randomUUID } from "node:crypto";
import { createSocket } from "node:dgram";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { constants, createReadStream } from "node:fs";
import { access, stat } from "node:fs/promises";
import { createServer } from "node:http";
import { isIPv6, type AddressInfo } from "node:net";
import { pipeline, type Readable } from "node:stream";
import { messageOf } from "../../drivers/core/errors.js";
import { hostAndPort, type Endpoint } from "./endpoint.js";
import { EXIT, Failure } from "./failure.js";

export interface ServedFile {
  readonly url: string;
  wasRequested(): boolean;
  close(): void;
}

export async function checkPlayable(file: string): Promise<void> {
  if (/^https?:\/\//i.test(file)) {
    throw new Failure(
      "play takes a local file. For a URL, use: readback call URL play_audio url=...",
      EXIT.usage,
    );
  }
  await access(file, constants.R_OK).catch((thrown: unknown) => {
    throw new Failure(
      `The file cannot be read (${messageOf(thrown)}). Check its path.`,
      EXIT.usage,
    );
  });
  if ((await stat(file)).isDirectory())
    throw new Failure(`${file} is a folder. Name an audio file.`, EXIT.usage);
}

/** What to serve. `open` is called for each request. */
export interface Content {
  /** Undefined for a pipe. */
  readonly bytes?: number;
  open(): Readable;
}

export async function contentOf(file: string): Promise<Content> {
  const stats = await stat(file);
  return { bytes: stats.isFile() ? stats.size : undefined, open: () => createReadStream(file) };
}

/**
 * Serves one file, under a path that cannot be guessed, on the one local address that faces the
 * device.
 */
export async function serveFile(content: Content, endpoint: Endpoint): Promise<ServedFile> {
  const path = `/${randomUUID()}`;
  let requested = false;
  const server = createServer((request, response) => {
    if (request.method !== "GET" || request.url !== path) return void response.writeHead(404).end();
    requested = true;
    if (content.bytes !== undefined) response.setHeader("Content-Length", content.bytes);
    // A read error cuts the reply short, which the device reports.
    pipeline(content.open(), response, () => {});
  });
  // The device reads at the speed of playback, so the reply's end may wait long in the socket's
  // buffer.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, await addressFacing(endpoint)), "listening");
  const { address, port } = server.address() as AddressInfo;
  return {
    url: `http://${isIPv6(address) ? `[${address}]` : address}:${port}${path}`,
    wasRequested: () => requested,
    close: () => server.close().closeAllConnections(),
  };
}

/**
 * Connecting a UDP socket sends nothing, but makes the system choose a route. Boards speak IPv4, so
 * it comes first.
 */
async function addressFacing(endpoint: Endpoint): Promise<string> {
  const { host, port } = hostAndPort(endpoint);
  const { address, family } = await lookup(host, { order: "ipv4first" });
  const socket = createSocket(family === 6 ? "udp6" : "udp4");
  try {
    socket.connect(port, address);
    await once(socket, "connect");
    return socket.address().address;
  } finally {
    socket.close();
  }
}
