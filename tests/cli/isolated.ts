/** For mDNS, fixed ports and listening on every interface: a network with nothing else in it. */
import { spawnSync } from "../support/blocking.js";
import { describeIf } from "../support/needs.js";

const SET_UP = [
  "ip link set lo up multicast on",
  "ip address add 10.0.0.2/24 dev lo",
  "ip route add 224.0.0.0/4 dev lo",
  'exec "$@"',
];

/** Runs the command that follows it in a new network namespace, as 10.0.0.2. */
export const ISOLATED = [
  "unshare",
  "--net",
  "--map-root-user",
  "sh",
  "-c",
  SET_UP.join(" && "),
  "sh",
];

/** Runs the command that follows it in the network of an isolated process. */
export function beside({ pid }) {
  return ["nsenter", "--target", String(pid), "--user", "--net", "--preserve-credentials"];
}

const possible = spawnSync(ISOLATED[0], [...ISOLATED.slice(1), "true"]).status === 0;
export const describeIsolated = describeIf(possible, "a network namespace", { inCi: false });
