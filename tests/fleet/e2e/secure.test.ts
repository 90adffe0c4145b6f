/** A broker as docs/reference/mqtt.md sets it up: TLS, passwords and its ACL. */
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "../../../hosts/node/package-root.js";
import { freePort, run, until } from "../../cli/command.js";
import { connectClient } from "../../support/clients.js";
import { describeWith } from "../../support/needs.js";
import { startTarget } from "../../support/target.js";
import { keeper, startBroker, startHub, untilOnline, watch } from "../rig.js";
import { execFileSync } from "../../support/blocking.js";

const PASSWORD = "pa$$ wörd";
const SETUP = `
  key="-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
  for name in owner stranger; do openssl req -x509 $key -subj /CN=$name -keyout $name.key -out $name.pem; done
  openssl req -x509 $key -subj /CN=localhost -addext subjectAltName=DNS:localhost \\
    -CA owner.pem -CAkey owner.key -keyout broker.key -out broker.pem
  touch passwords
  for user in shed barn hub; do mosquitto_passwd -b passwords $user '${PASSWORD}'; done`;

describeWith(
  "mosquitto",
  "mosquitto_passwd",
  "openssl",
)("a broker with TLS and an ACL", () => {
  const keep = keeper();
  const env = { READBACK_MQTT_PASSWORD: PASSWORD };
  let folder, broker, tlsPort, shed;
  const flagsFor = (user, authority = "owner") => [
    `--mqtt=mqtts://${user}@localhost:${tlsPort}`,
    `--mqtt-ca=${join(folder, `${authority}.pem`)}`,
  ];
  const configure = (flags, options = { env }) =>
    run(["configure", shed.http, "--mqtt-name", "shed", ...flags], options);

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "readback-mqtts-"));
    execFileSync("sh", ["-ec", SETUP], { cwd: folder, stdio: "pipe" });
    tlsPort = await freePort();
    const [, acl] = /```acl\n(.*?)```/s.exec(
      readFileSync(join(packageRoot, "docs/reference/mqtt.md"), "utf8"),
    );
    const settings = [
      `password_file ${folder}/passwords`,
      "acl_file acl",
      `listener ${tlsPort} 127.0.0.1`,
      `certfile ${folder}/broker.pem`,
      `keyfile ${folder}/broker.key`,
    ].join("\n");
    broker = await keep(startBroker({ settings, files: { acl } }));
    shed = await keep(startTarget());
  });
  afterAll(() => keep.stopAll().finally(() => rmSync(folder, { recursive: true })));

  test("configure fails with the cause for a wrong password, or a certificate of another authority", async () => {
    expect(
      await configure(flagsFor("shed"), { env: { READBACK_MQTT_PASSWORD: "no" } }),
    ).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("refused the user and password"),
    });
    expect(await configure(flagsFor("shed", "stranger"))).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("certificate"),
    });
    expect((await run(["hub", ...flagsFor("hub")])).code).toBe(4);
  });

  test("the board serves through it, and another board can neither command it nor speak for it", async () => {
    const { code, stdout, stderr } = await configure(flagsFor("shed"));
    expect([code, stdout]).toEqual([0, expect.stringContaining("as shed")]);
    await shed.benchClient.powerCycle();
    const hub = await keep(startHub(flagsFor("hub"), { env }));
    const host = await keep(connectClient(hub, { over: "http" }));
    await untilOnline(host, "shed");

    const barn = await keep(watch(broker, { username: "barn", password: PASSWORD }));
    await barn.publish("readback/shed/status", "offline", { retain: true });
    await barn.publish("readback/shed/set/relay/lamp", "ON");
    await barn.publish("readback/barn/status", "offline");
    await until(async () => (await host.call("list_devices")).devices.length === 2);
    expect(await host.call("set_volume", { device: "shed", volume: 30 })).toMatchObject({
      status: "confirmed",
    });
    expect(await shed.benchClient.state()).toMatchObject({
      speaker: { gain_db: -35 },
      relays: { lamp: { closes: 0 } },
    });
    expect(barn.messages).toEqual([]);
    const history = await host.call("get_history", { device: "shed" });
    expect(history.entries).toContainEqual(
      expect.objectContaining({ type: "broker", caller: "local" }),
    );
    expect(
      [stdout, stderr, hub.output.stderr, shed.log(), JSON.stringify(history)].join(),
    ).not.toContain(PASSWORD);
  });
});
