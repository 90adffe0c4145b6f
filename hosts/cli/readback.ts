/** The `readback` command: runs what was asked for, and turns a failure into an exit code. */
import { CommanderError } from "commander";
import { messageOf } from "../../drivers/core/errors.js";
import { EXIT, Failure, systemCode } from "./failure.js";
import { program } from "./program.js";
import { warn } from "./terminal.js";

// A reader that has gone, such as `head` or an AI host that quit, is no error.
process.stdout.on("error", (error) =>
  process.exit(systemCode(error) === "EPIPE" ? 0 : EXIT.failed),
);

try {
  await program.parseAsync();
} catch (thrown) {
  if (thrown instanceof CommanderError) process.exitCode = thrown.exitCode === 0 ? 0 : EXIT.usage;
  else {
    warn(
      `readback: ${thrown instanceof Error && !thrown.cause ? thrown.message : messageOf(thrown)}`,
    );
    process.exitCode = thrown instanceof Failure ? thrown.exitCode : EXIT.failed;
  }
}
