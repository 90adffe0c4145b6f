/** `npm run torture`: see docs/internals/torture.md. */
import { availableParallelism } from "node:os";
import { InvalidArgumentError, Option, program } from "commander";
import { bundleWorker } from "./bundle.js";
import { EPISODE_ACTIONS } from "./episode.js";
import { LIES } from "./lies.js";
import { runEpisodes } from "./pool.js";
import { addCounts, episodeText, summary, table } from "./summary.js";

const SHOWN_FAILURES = 5;
const EPISODES_PER_LIE = 400;

function positive(text) {
  if (!/^[1-9][\d_,]*$/.test(text))
    throw new InvalidArgumentError("It must be a whole number above 0.");
  return Number(text.replaceAll(/[_,]/g, ""));
}

const options = program
  .name("npm run torture --")
  .option("--actions <count>", `how many, in episodes of ${EPISODE_ACTIONS}`, positive, 10_000)
  .option("--from <seed>", "the first episode's seed", positive, 1)
  .option("--jobs <count>", "worker processes", positive, availableParallelism())
  .option("--seed <seed>", "replay one episode, and print its whole trace", positive)
  .option(
    "--lies [rule...]",
    "plant each lie, or those of some rules, and fail unless the judge catches it",
  )
  .addOption(
    new Option("--lie <name>", "run with this lie planted").choices(LIES.map(({ name }) => name)),
  )
  .parse()
  .opts();

async function torture({ actions, from, jobs, seed, lie }) {
  const episodes = seed ? 1 : Math.ceil(actions / EPISODE_ACTIONS);
  const firstSeed = seed ?? from;
  const worker = await bundleWorker(LIES.find(({ name }) => name === lie));
  const total = { breaches: 0 };
  const failedSeeds = [];
  await runEpisodes(worker, { firstSeed, episodes, jobs, wholeTrace: Boolean(seed) }, (result) => {
    addCounts(total, { ...result.counts, breaches: result.findings.length });
    if (result.findings.length > 0) failedSeeds.push(result.seed);
    if (seed || (result.findings.length > 0 && failedSeeds.length <= SHOWN_FAILURES))
      console.log(episodeText(result, lie));
  });
  console.log(`Seeds ${firstSeed} to ${firstSeed + episodes - 1}.\n\n${summary(total)}`);
  if (failedSeeds.length > 0) console.log(`\nFailed seeds: ${failedSeeds.join(" ")}`);
  return failedSeeds.length === 0;
}

/**
 * A lie counts as caught only by the rule that it breaks. Each has one worker, so its first seed is
 * always the same.
 */
async function catchLies({ from, jobs, lies: rules }) {
  const lies = LIES.filter(({ rule }) => rules === true || rules.includes(rule));
  const seeds = new Map();
  const waiting = [...lies];
  const work = async () => {
    for (let lie; (lie = waiting.shift());) {
      const episodes = { firstSeed: from, episodes: EPISODES_PER_LIE, jobs: 1 };
      await runEpisodes(await bundleWorker(lie), episodes, ({ seed, findings }) => {
        if (findings.some(({ rule }) => rule === lie.rule)) seeds.set(lie, seed);
        return !seeds.has(lie);
      });
    }
  };
  await Promise.all(Array.from({ length: jobs }, work));
  const rows = lies.map((lie) => [lie.name, lie.rule, seeds.get(lie) ?? "**not caught**"]);
  console.log(
    `${table(["Lie", "Rule", "Caught at seed"], rows)}\n\n${seeds.size} of ${lies.length} lies were caught.`,
  );
  return seeds.size === lies.length;
}

process.exitCode = (await (options.lies ? catchLies : torture)(options)) ? 0 : 1;
