/** Six hours at 10,000 actions a day, on modelled NOR flash: the wear, and how many request ids are remembered. */
import { startVirtualDevice } from "../../hosts/node/testing.js";
import { table } from "./figures.js";

const ACTIONS_A_DAY = 10_000;
const ACTIONS = ACTIONS_A_DAY / 4;
const DAY_MS = 86_400_000;
/** What data sheets of serial NOR flash guarantee for a block. */
const ERASE_CYCLES = 100_000;
const WANTED_YEARS = 10;
const UNDER_RATE_LIMIT_MS = 10;

const YARD = {
  name: "yard",
  inputs: { bell: { pin: 8 } },
  sensors: { flow: { type: "pulses", pin: 7, unit: "l", per_unit: 450, every_ms: 60_000 } },
  relays: {
    lamp: { pin: 40, contact: { pin: 41 } },
    strike: { pin: 39, pulse_ms: 100, cooldown_ms: 1000, daily_on_ms: DAY_MS },
    pump: { pin: 38, meter: "flow", daily_on_ms: DAY_MS, daily_amount: 1000 },
  },
};
const LOADS = {
  "A relay with a contact, on and off": (count) => ({ name: "lamp", on: count % 2 === 0 }),
  "A timed run, and its switch-off": () => ({ name: "lamp", on: true, for_ms: 100 }),
  "A pulse, with a cooldown and a budget": () => ({ name: "strike", on: true }),
  "A dose, with both budgets": () => ({ name: "pump", on: true, amount: 0.01 }),
};

async function measure(argsOf) {
  const { call, clock, board } = await startVirtualDevice({ board: YARD });
  const act = (count) => call("set_relay", { ...argsOf(count), request_id: `request ${count}` });
  for (let count = 0; count < ACTIONS; count++) {
    const dueMs = clock.nowMs() + DAY_MS / ACTIONS_A_DAY;
    const { error } = await act(count);
    if (error) throw new Error(`action ${count}: ${error.message}`);
    await clock.advance(dueMs - clock.nowMs());
  }
  const { steps, erases } = board.journalFlash;
  const mostErases = (Math.max(...erases) * ACTIONS_A_DAY) / ACTIONS;
  let remembered = 0;
  while (remembered < ACTIONS && (await act(ACTIONS - 1 - remembered)).replayed) {
    remembered++;
    await clock.advance(UNDER_RATE_LIMIT_MS);
  }
  return [Math.round(steps / ACTIONS), ...wear(mostErases), remembered];
}

/** Any flood of more than one event a minute costs the same. */
async function measureFlood() {
  const { call, clock, board } = await startVirtualDevice({ board: YARD });
  const { erases } = board.journalFlash;
  const floodFor = async (durationMs) => {
    for (const endMs = clock.nowMs() + durationMs; clock.nowMs() < endMs;) {
      board.readings.bell.set(!board.readings.bell.value);
      await call("set_relay", { name: "nothing", on: true });
      await clock.advance(20_000);
    }
  };
  await floodFor(DAY_MS / 8);
  erases.fill(0);
  await floodFor(DAY_MS / 2);
  return ["", ...wear(2 * Math.max(...erases)), ""];
}

function wear(erasesADay) {
  const years = Math.floor(ERASE_CYCLES / erasesADay / 365);
  if (years < WANTED_YEARS) throw new Error(`the flash would last only ${years} years`);
  return [erasesADay, years];
}

export default async function journal() {
  const rows = [];
  for (const [name, argsOf] of Object.entries(LOADS)) rows.push([name, ...(await measure(argsOf))]);
  rows.push([
    "None, but an input that chatters and calls that are refused",
    ...(await measureFlood()),
  ]);
  return table(
    ["Each action", "Bytes written", "Most erases of a block a day", "Years", "Ids remembered"],
    rows,
  );
}
