/** `readback provision --mqtt`, over a pseudo-terminal whose other end is a virtual board. */
import { spawn } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createClock } from "../../hosts/node/clock.js";
import { loadProfile } from "../../hosts/node/load-profile.js";
import { nodeMqtt } from "../../hosts/node/mqtt.js";
import { nodePlatform } from "../../hosts/node/platform.js";
import { ImprovService } from "../../hosts/provisioning/improv-service.js";
import { VirtualDevice } from "../../hosts/shared/virtual-device.js";
import { run, until } from "../cli/command.js";
import { describeWith } from "../support/needs.js";
import { keeper, startBroker, watch } from "./rig.js";

describeWith("mosquitto", "socat")("over the cable", () => {
  const keep = keeper();
  afterAll(keep.stopAll);

  test("provision puts a board on a broker, and takes it off", async () => {
    const broker = await keep(startBroker());
    const seen = await keep(watch(broker));
    const clock = createClock(console.error);
    const device = new VirtualDevice({
      ...nodePlatform(),
      profile: loadProfile({ name: "bare" }),
      clock,
      mqtt: nodeMqtt,
      access: { token: () => undefined, hostNames: [], origins: [] },
      extensions: [],
      log() {},
    });
    await keep(device.start().then(() => ({ stop: () => device.shutDown() })));
    const folder = mkdtempSync(join(tmpdir(), "readback-pty-"));
    const path = join(folder, "tty");
    const socat = spawn("socat", [`pty,link=${path},raw,echo=0`, "stdio"]);
    await keep({ stop: () => socat.kill() && rmSync(folder, { recursive: true }) });
    const improv = new ImprovService({
      clock,
      radio: { url: "http://192.0.2.7/mcp" },
      token: "token",
      version: "1",
      deviceName: "readback-a1",
      fleet: () => device.firmware.fleet,
    });
    socat.stdout.on(
      "data",
      improv.attach((bytes) => socat.stdin.write(bytes)),
    );
    await until(() => existsSync(path));

    const env = { READBACK_MQTT_PASSWORD: "🔑".repeat(64) };
    const provision = (...flags) => run(["provision", "--port", path, ...flags], { env });
    const url = broker.url.replace("//", "//shed@");
    expect(await provision("--mqtt", url, "--mqtt-name", "shed")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining(`on ${broker.url} as shed`),
    });
    await seen.until("readback/shed/status", "online");
    expect((await provision("--mqtt", "off")).code).toBe(0);
    await seen.until("readback/shed/status", "offline");
  });
});
