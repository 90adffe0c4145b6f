/** `npm run test:simulator`: the end-to-end suite against the XS engine. Arguments go to jest. */
import { spawnSync } from "node:child_process";
import { buildSimulator, checkSimulatorC } from "./simulator.js";

try {
  console.log("Building for the Moddable simulator...");
  const env = { ...process.env, READBACK_TEST_COMMAND: JSON.stringify(buildSimulator()) };
  checkSimulatorC();
  const chosen = process.argv.length > 2 ? process.argv.slice(2) : ["tests/e2e", "tests/maker", "tests/workbench"];
  process.exitCode = spawnSync("jest", chosen, { env, stdio: "inherit" }).status ?? 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
