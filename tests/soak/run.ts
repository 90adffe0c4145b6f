/** `npm run soak`. */
import { Command, InvalidArgumentError } from "commander";
import { table } from "../bench/figures.js";
import { buildChipHeap } from "../support/simulator.js";
import { soak } from "./soak.js";

function wholeNumber(text) {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

const options = new Command("npm run soak --")
  .option("--calls <count>", "requests on each board", wholeNumber, 500_000)
  .option("--seed <number>", "decides what each client does", wholeNumber, 1)
  .option("--board <board...>", "crowded (16 relays and 8 servos), a shipped board or a file", [
    "virtual",
    "crowded",
    "virtual-house",
  ])
  .option("--mqtt", "connect each board to Mosquitto, with three of the clients beyond it")
  .option("--heap <json>", "the simulator's heap options, such as collect_every", JSON.parse)
  .parse()
  .opts();

function report({ calls, outcomes, failures, longestStopWaitMs, readings }, seconds) {
  const most = (name) => Math.max(...readings.map((reading) => reading[name]));
  const row = (title, part) => {
    const [first, last] = [readings[0], readings.at(-1)];
    return [title, first.size[part], most(`peak_${part}`), first[part], last[part]];
  };
  const heap = () => [
    table(
      ["Heap", "Size", "Peak at a collection", "First rest", "Last rest"],
      [
        row("Slots", "slots"),
        row("Chunk bytes", "chunk_bytes"),
        ["Stack slots", readings[0].size.stack_slots, most("stack_slots"), "", ""],
      ],
    ),
  ];
  const problems = [...failures].map(
    ([kind, { count, first }]) => `FAILED ${count} times: ${kind} (first ${first})`,
  );
  return [
    `${calls} calls in ${Math.round(seconds)} s. The longest that a stop waited: ${longestStopWaitMs} ms.`,
    table(
      ["Outcome", "Calls"],
      [...outcomes].sort(([, a], [, b]) => b - a),
    ),
    ...(readings.length > 0 ? heap() : []),
    problems.join("\n") || "Passed.",
  ].join("\n\n");
}

try {
  const simulator = buildChipHeap();
  for (const board of options.board) {
    console.log(`\n## ${board}, seed ${options.seed}\n`);
    const startMs = performance.now();
    const onRound = (calls, { slots, chunk_bytes }) =>
      console.error(`${calls} calls; at rest ${slots} slots and ${chunk_bytes} chunk bytes`);
    const result = await soak({ ...options, simulator, board, onRound });
    console.log(report(result, (performance.now() - startMs) / 1000));
    if (result.failures.size > 0) process.exitCode = 1;
  }
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
