/**
 * `npm run test:simulator`: the suites that run in XS. `--chip-heap` puts them all in that build;
 * the rest goes to jest.
 */
import { spawnSync } from "node:child_process";
import { buildChipHeap, buildSimulator, checkSimulatorC } from "./simulator.js";

const SUITES = [
  "tests/e2e",
  "tests/maker",
  "tests/workbench",
  "tests/chip-heap",
  "tests/fleet/e2e",
];

try {
  console.log("Building for the Moddable simulator...");
  const given = process.argv.slice(2);
  const chosen = given.filter((word) => word !== "--chip-heap");
  const chipHeap = buildChipHeap();
  const env = {
    ...process.env,
    READBACK_TEST_COMMAND: JSON.stringify(
      given.includes("--chip-heap") ? chipHeap : buildSimulator(),
    ),
    READBACK_CHIP_HEAP_COMMAND: JSON.stringify(chipHeap),
  };
  checkSimulatorC();
  process.exitCode =
    spawnSync("jest", chosen.length > 0 ? chosen : SUITES, { env, stdio: "inherit" }).status ?? 1;
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
