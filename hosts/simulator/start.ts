import NativeAudioCore from "../../drivers/audio/xs/native-core.js";
import NativeLimitTable from "../../drivers/io/xs/native-limit-table.js";
import NativeDecoder from "../../drivers/audio/stream/xs/native-decoder.js";
import records from "../../drivers/journal/xs/native-records.js";
import scanner from "../../mcp/scanner/xs/native-scanner.js";
import { serve, type Listen } from "../shared/serve.js";
import { sha1Base64, sha256Base64 } from "../xs/builtins.js";
import { configuredExtensions } from "../xs/extensions.js";
import { httpClient } from "../xs/http-client.js";
import { listen } from "../xs/listen.js";
import { xsMqtt } from "../xs/mqtt/mqtt.js";
import { launch } from "./launch.js";
import { randomBytes } from "./system.js";

/** The Moddable simulator's entry point. */
export default function start(): void {
  launch(({ options, ...setup }) => {
    const listenOn =
      (port: number | string): Listen =>
      (accept) =>
        `127.0.0.1:${listen(Number(port), accept, setup.clock, setup.log)}`;
    return serve({
      ...setup,
      token: options.token,
      AudioCore: NativeAudioCore,
      Decoder: NativeDecoder,
      scanner,
      LimitTable: NativeLimitTable,
      http: httpClient,
      mqtt: xsMqtt,
      extensions: configuredExtensions(),
      listenForMcp: listenOn(options.port),
      listenForBench: listenOn(options.bench_port),
      randomBytes,
      sha1Base64,
      sha256Base64,
      records,
      timeOfDayMs: Date.now,
    });
  });
}
