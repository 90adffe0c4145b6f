import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../hosts/node/package-root.js";
import { execFileSync } from "../support/blocking.js";

test("the C drops each pin at its deadline, and refuses an on until the drop has been seen", () => {
  const native = join(packageRoot, "drivers/io/native");
  const program = join(packageRoot, "build/relay/time-limits");
  const sources = [join(packageRoot, "tests/relay/time-limits.c"), join(native, "time_limits.c")];
  mkdirSync(join(program, ".."), { recursive: true });
  const flags = [
    "-Wall",
    "-Wextra",
    "-Werror",
    "-pthread",
    "-fsanitize=address,undefined",
    `-I${native}`,
  ];
  execFileSync("cc", [...flags, ...sources, "-o", program]);
  expect(execFileSync(program, [], { encoding: "utf8", timeout: 60_000 })).toBe("ok\n");
}, 90_000);
