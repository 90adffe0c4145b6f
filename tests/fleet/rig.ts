/** A real broker, hubs and boards on loopback, and a line between them that can be made to fail. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { delimiter, join } from "node:path";
import mqtt from "mqtt";
import { freePort, listening, start, until } from "../cli/command.js";

// Where Debian puts Mosquitto, and only root looks.
process.env.PATH += `${delimiter}/usr/sbin`;

/** `files` are written beside the configuration, which `settings` may name. */
export async function startBroker({ settings = "allow_anonymous true", files = {} } = {}) {
  const folder = mkdtempSync(join(tmpdir(), "readback-broker-"));
  const port = await freePort();
  const config = `user ${userInfo().username}\nlistener ${port} 127.0.0.1\n${settings}\n`;
  for (const [name, text] of Object.entries({ ...files, "mosquitto.conf": config }))
    writeFileSync(join(folder, name), text);
  let child;
  const broker = {
    port,
    url: `mqtt://127.0.0.1:${port}`,
    async start() {
      child = spawn("mosquitto", ["-c", "mosquitto.conf"], { cwd: folder });
      let log = "";
      await new Promise((resolve, reject) => {
        child.on("error", reject).on("close", () => reject(new Error(log)));
        child.stderr.on("data", (text) => {
          log = (log + text).slice(-2000);
          if (log.includes(" running")) resolve();
        });
      });
    },
    signal: (name) => child.kill(name),
    /** It keeps nothing. */
    async kill() {
      if (child.kill("SIGKILL")) await once(child, "close");
    },
    async stop() {
      await broker.kill();
      rmSync(folder, { recursive: true });
    },
  };
  await broker.start();
  return broker;
}

/** Gives the state of the link. */
export async function setBroker(target, settings) {
  const ask = async (options) => {
    const headers = { connection: "close" };
    const url = new URL(`/admin/fleet/broker?token=${target.token ?? ""}`, target.http);
    return (await fetch(url, { headers, ...options })).json();
  };
  const { error } = await ask({ method: "PUT", body: JSON.stringify(settings) });
  if (error) throw new Error(error);
  return until(async () => {
    const { broker } = await ask();
    return (broker.connected || broker.problem) && broker;
  });
}

export async function startHub(args, options) {
  const { child, output, ended } = start(["hub", "--port", "0", "--json", ...args], options);
  await until(() => output.stdout.includes("\n") || child.exitCode !== null);
  if (!output.stdout) throw new Error(`the hub did not start:\n${output.stderr}`);
  return {
    ...JSON.parse(output.stdout),
    pid: child.pid,
    output,
    async stop() {
      child.kill();
      const { code, stderr } = await ended;
      if (code !== 0 || stderr.includes("internal error"))
        throw new Error(`the hub ended with ${code}:\n${stderr}`);
    },
  };
}

/** Resolves once the hub shows that board so. */
export function untilOnline(host, name, online = true) {
  return until(async () => {
    const { devices } = await host.call("list_devices");
    return devices.find((device) => device.name === name)?.online === online;
  });
}

/** A plain MQTT client that keeps all that it hears. */
export async function watch(broker, options = {}) {
  const client = await mqtt.connectAsync(broker.url, { reconnectPeriod: 0, ...options });
  const messages = [];
  const latest = new Map();
  client.on("error", () => {});
  client.on("message", (topic, payload) => {
    messages.push({ topic, text: payload.toString() });
    if (payload.length > 0) latest.set(topic, payload.toString());
    else latest.delete(topic);
  });
  await client.subscribeAsync("#");
  return {
    messages,
    latest,
    publish: (topic, text, more) => client.publishAsync(topic, text, { qos: 1, ...more }),
    until: (topic, text) => until(() => latest.get(topic) === text),
    stop: () => client.endAsync(true),
  };
}

/** A relay to the broker. What it holds back it delivers later, as TCP does. */
export async function startLine(broker) {
  const pairs = new Set();
  const line = {
    /** Sees each piece that goes to the broker, and drops it by returning true. */
    drops: () => false,
    hold: () => pairs.forEach((pair) => pair.forEach((socket) => socket.pause())),
    release: () => pairs.forEach((pair) => pair.forEach((socket) => socket.resume())),
    cut: () => pairs.forEach((pair) => pair.forEach((socket) => socket.destroy())),
    stop() {
      line.cut();
      server.close();
    },
  };
  const server = createServer({ noDelay: true }, (near) => {
    const far = connect({ port: broker.port, host: "127.0.0.1", noDelay: true });
    const pair = [near, far];
    pairs.add(pair);
    near.on("data", (bytes) => line.drops(bytes) || far.write(bytes));
    far.on("data", (bytes) => near.write(bytes));
    for (const socket of pair)
      socket
        .on("error", () => {})
        .on("close", () => pairs.delete(pair) && pair.forEach((each) => each.destroy()));
  });
  line.url = `mqtt://127.0.0.1:${await listening(server)}`;
  return line;
}

/** Stops what was started, last first, and all of it even if some fails. */
export function keeper() {
  const kept = [];
  const keep = async (starting) => {
    const started = await starting;
    kept.push(started);
    return started;
  };
  keep.stopAll = async () => {
    const failures = [];
    for (const each of kept.splice(0).reverse())
      await Promise.resolve((each.stop ?? each.close)()).catch((error) => failures.push(error));
    if (failures.length > 0) throw failures[0];
  };
  return keep;
}
