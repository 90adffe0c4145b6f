import UDP, { type UDPOptions } from "embedded:io/socket/udp";
import DNSSD from "embedded:network/dnssd";
import { guarded, type Log } from "../../drivers/errors.js";
import { keepOnlyQuestions } from "./mdns-query.js";

/** What mDNS asks for, so that a receiver can tell that a packet has crossed no router. */
const TIME_TO_LIVE = 255;

export interface Service {
  /** Without ".local". It is also the name of the service's instance. */
  readonly host: string;
  readonly port: number;
  readonly txt: Readonly<Record<string, string>>;
}

/** Answers for the host name and for `_mcp._tcp` until it is closed. Call it once the board has an address. */
export function advertise({ host, port, txt }: Service, log: Log): { close(): void } {
  class FilteredUDP extends UDP {
    constructor(options: UDPOptions) {
      const pass = (packet: ArrayBuffer): void => {
        if (!keepOnlyQuestions(new Uint8Array(packet))) return;
        options.onReadable.call({ target: options.target, read: () => packet }, 1);
      };
      super({
        ...options,
        onReadable(packets) {
          for (let index = 0; index < packets; index++) guarded(log, () => pass(this.read()));
        },
      });
    }
  }
  const responder = new DNSSD({ socket: { io: FilteredUDP, timeToLive: TIME_TO_LIVE } });
  responder.claim({
    host,
    // The SDK writes an empty TXT record for the Map that its typings ask for. It takes an array with named members.
    onReady: () =>
      guarded(log, () => responder.advertise({ serviceType: "_mcp._tcp", host, port, txt: Object.assign([], txt) })),
    onError: () => log(`${host}.local is taken`),
  });
  return responder;
}
