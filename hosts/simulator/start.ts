import config from "mc/config";
import Modules from "modules";
import Resource from "Resource";
import NativeAudioCore from "../../drivers/audio/xs/native-core.js";
import { messageOf } from "../../drivers/errors.js";
import type { Profile } from "../../drivers/profile/profile.js";
import { resolveProfile } from "../../drivers/profile/resolve.js";
import { withRing } from "../../drivers/profile/ring.js";
import NativeDecoder from "../../drivers/stream/xs/native-decoder.js";
import { serve, type Listen } from "../desktop/serve.js";
import type { Twin } from "../desktop/virtual-device.js";
import { sha1Base64 } from "../xs/builtins.js";
import { createClock } from "../xs/clock.js";
import { configuredExtensions, configuredModules } from "../xs/extensions.js";
import { httpClient } from "../xs/http-client.js";
import { listen } from "../xs/listen.js";
import { environment, print, randomBytes } from "./system.js";

/** From the manifest's `config` or mcconfig's command line, where numbers arrive as text. */
interface Options {
  readonly port: number | string;
  readonly bench_port: number | string;
  /** A virtual board's name, the name of a JSON module, or a profile itself. */
  readonly board: string | object;
  readonly dma?: string;
  readonly token?: string;
}

/** The Moddable simulator's entry point. Its first line of output has the addresses, or says why there are none. */
export default function start(): void {
  run().catch((thrown: unknown) => print(`Readback could not start: ${messageOf(thrown)}`));
}

async function run(): Promise<void> {
  const options = { ...config, ...JSON.parse(environment("READBACK_SIMULATOR") ?? "{}") } as Options;
  // Held back, so that the addresses are the first line.
  let early: string[] | undefined = [];
  const log = (line: string): void => {
    if (early) early.push(line);
    else print(line);
  };
  const clock = createClock(log);
  const listenOn =
    (port: number | string): Listen =>
    (accept) =>
      `127.0.0.1:${listen(Number(port), accept, clock, log)}`;
  const { http, ws, bench } = await serve({
    profile: await profileOf(options),
    token: options.token,
    AudioCore: NativeAudioCore,
    Decoder: NativeDecoder,
    http: httpClient,
    extensions: configuredExtensions(),
    wire: await configuredTwins(),
    workbenchPage: new Uint8Array(new Resource("workbench.html") as unknown as ArrayBuffer),
    listenForMcp: listenOn(options.port),
    listenForBench: listenOn(options.bench_port),
    clock,
    log,
    randomBytes,
    sha1Base64,
  });
  print([JSON.stringify({ http, ws, bench }), ...early].join("\n"));
  early = undefined;
}

async function profileOf({ board, dma }: Options): Promise<Profile> {
  const profile =
    typeof board === "string" ? resolveProfile(await importBoard(board), board) : resolveProfile(board, "board");
  return dma ? withRing(profile, dma) : profile;
}

async function importBoard(name: string): Promise<unknown> {
  const module = [`readback-mcp/boards/${name}`, name].find((candidate) => Modules.has(candidate));
  if (!module) throw new Error(`"${name}" is neither a virtual board nor a JSON module of the manifest`);
  return ((await import(module, { with: { type: "json" } })) as { default: unknown }).default;
}

async function configuredTwins(): Promise<Twin> {
  const twins = await Promise.all(configuredModules("twins").map((name) => import(name) as Promise<{ wire: Twin }>));
  return (board, clock) => twins.forEach(({ wire }) => wire(board, clock));
}
