/**
 * Node's blocking ways to run a program, with a time limit. Jest's own limit is a timer, and no
 * timer fires while a call blocks.
 */
import * as childProcess from "node:child_process";

const LIMIT = { timeout: 180_000, killSignal: "SIGKILL" };

/** Throws if the program had to be ended, so that this is never taken for an expected failure. */
export function spawnSync(program, args, options = {}) {
  const result = childProcess.spawnSync(program, args, { ...LIMIT, ...options });
  if (result.error?.code === "ETIMEDOUT") throw overdue(program, args, result);
  return result;
}

export function execFileSync(program, args = [], options = {}) {
  try {
    return childProcess.execFileSync(program, args, { ...LIMIT, ...options });
  } catch (thrown) {
    throw thrown.code === "ETIMEDOUT" ? overdue(program, args, thrown) : thrown;
  }
}

function overdue(program, args, { stdout, stderr }) {
  const printed = [stdout, stderr].map((output) => String(output ?? "").slice(-2000)).join("");
  return new Error(`${[program, ...args].join(" ")} did not end in time. It printed:\n${printed}`);
}
