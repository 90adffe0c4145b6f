import { execFileSync, spawnSync } from "./blocking.js";

test.each([
  ["spawnSync", spawnSync],
  ["execFileSync", execFileSync],
])("%s ends a program that never would, though it ignores SIGTERM, and names it", (_name, run) => {
  const script = "trap '' TERM; exec sleep 1000";
  expect(() => run("sh", ["-c", script], { timeout: 100 })).toThrow(
    `sh -c ${script} did not end in time`,
  );
});

test("a program that fails in time is reported as Node does", () => {
  expect(spawnSync("sh", ["-c", "exit 3"]).status).toBe(3);
  expect(() => execFileSync("sh", ["-c", "exit 3"])).toThrow("Command failed");
});
