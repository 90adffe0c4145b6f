/**
 * `npm run test:conformance`, on Node 22 or later: the official conformance suite and Inspector's
 * schema check.
 */
import { execFile } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startTarget } from "../support/target.js";
import { fixtureTool, serve, textResult } from "../transport/serve.js";
import { resources, tools } from "./fixtures.js";

const CONFORMANCE = "@modelcontextprotocol/conformance@0.2.0-alpha.12";
const INSPECTOR = "@modelcontextprotocol/inspector@2.12.0";

const ON_DEVICE = [
  "tools-list",
  "resources-list",
  "dns-rebinding-protection",
  "server-sse-multiple-streams",
];
const ON_FIXTURES = [
  ..."simple-text image audio embedded-resource mixed-content error with-progress"
    .split(" ")
    .map((kind) => `tools-call-${kind}`),
  "json-schema-2020-12",
  "resources-read-text",
  "resources-read-binary",
];
const SCENARIOS = {
  "2025-11-25": {
    device: [...ON_DEVICE, "server-initialize", "server-session-lifecycle", "ping"],
    fixtures: [...ON_FIXTURES, "resources-subscribe", "resources-unsubscribe"],
  },
  "2026-07-28": {
    device: [
      ...ON_DEVICE,
      "server-stateless",
      "http-header-validation",
      "caching",
      "sep-2164-resource-not-found",
    ],
    fixtures: [...ON_FIXTURES, "server-stateless"],
  },
};

/**
 * The extension's scenarios belong to no revision's suite. The rest need input or notifications, or
 * require a task.
 */
const TASK_SCENARIOS = [
  "tasks-lifecycle",
  "tasks-capability-negotiation",
  "tasks-wire-fields",
  "tasks-request-state-removal",
  "tasks-request-headers",
  "tasks-dispatch-and-envelope",
];

/**
 * Scenarios for what the device does not offer. One that is neither here nor above fails the run.
 */
const NOT_OFFERED =
  /^(prompts-|completion-|logging-|elicitation-|input-required-|tools-call-(with-logging|sampling|elicitation)|resources-templates-|server-sse-polling|http-custom-header-)/;
/** Checks of the same kind, inside scenarios that apply. */
const CHECKS_NOT_OFFERED = [
  "sep-2549-prompts-list-caching-hints",
  "sep-2575-server-rejects-undeclared-capability",
  "sep-2575-missing-capability-http-400",
  // An action that throws ends as a tool's error result, so no task is ever `failed`.
  "sep-2663-tasks-get-status-failed",
  // It waits for a task to ask for input.
  "tasks-result-type-complete-on-non-task-responses",
  // It demands an exact text, and an action's text is its sentence.
  "tasks-headers-tolerate-mcp-method-on-tools-call",
];
/** It calls a fixture to change the tools, and does not say so when that is missing. */
const TOOL_CHANGE_CHECK = "sep-2575-server-sends-tools-list-changed-on-subscription";
/** Added to most scenarios, even to those that tested nothing. */
const GENERIC_CHECK = "wire-schema-valid";

function npx(...args) {
  return new Promise((resolve) => {
    execFile("npx", ["--yes", ...args], { maxBuffer: 1 << 26 }, (error, stdout, stderr) =>
      resolve({ ok: !error, stdout, stderr }),
    );
  });
}

/**
 * The checks of each scenario. The suite's exit code says little, as it runs the inapplicable ones
 * too.
 */
async function runSuite(url, ...selection) {
  const folder = mkdtempSync(join(tmpdir(), "readback-conformance-"));
  const { stderr } = await npx(CONFORMANCE, "server", "--url", url, ...selection, "-o", folder);
  const results = readdirSync(folder).map((name) => [
    /^server-(.*)-\d{4}-\d\d-\d\dT/.exec(name)[1],
    JSON.parse(readFileSync(join(folder, name, "checks.json"), "utf8")),
  ]);
  rmSync(folder, { recursive: true });
  if (results.length === 0) throw new Error(`the conformance suite did not run:\n${stderr}`);
  return new Map(results);
}

function report(ok, line) {
  console.log(`${ok ? "ok    " : "FAILED"} ${line}`);
  if (!ok) process.exitCode = 1;
}

/** Returns how many checks passed. */
function judge(title, checks) {
  const problems = checks
    .filter(
      ({ id, status }) =>
        ["FAILURE", "WARNING"].includes(status) && !CHECKS_NOT_OFFERED.includes(id),
    )
    .map(({ id, errorMessage }) => `\n         ${id}: ${errorMessage}`);
  const passed = checks.filter(
    ({ id, status }) => status === "SUCCESS" && id !== GENERIC_CHECK,
  ).length;
  report(passed > 0 && problems.length === 0, `${title}: ${passed} checks${problems.join("")}`);
  return passed;
}

async function checkTasks() {
  const target = await startTarget({
    flags: ["--extension", join(import.meta.dirname, "task-tools.js")],
  });
  try {
    let total = 0;
    for (const scenario of TASK_SCENARIOS) {
      total += judge(scenario, (await runSuite(target.http, "--scenario", scenario)).get(scenario));
    }
    console.log(`Tasks: ${total} checks passed`);
  } finally {
    await target.stop();
  }
}

async function checkConformance(revision, where, url) {
  const { device, fixtures } = SCENARIOS[revision];
  const results = await runSuite(url, "--suite", "all", "--spec-version", revision);
  let total = 0;
  for (const scenario of SCENARIOS[revision][where]) {
    const checks = results.get(scenario) ?? [];
    const needsFixture = (check) =>
      where === "device" &&
      fixtures.includes(scenario) &&
      (check.id === TOOL_CHANGE_CHECK || /diagnostic tool/.test(check.errorMessage));
    total += judge(
      `${revision} ${where} ${scenario}`,
      checks.filter((check) => !needsFixture(check)),
    );
  }
  const unplaced = [...results.keys()].filter(
    (name) => ![...device, ...fixtures].includes(name) && !NOT_OFFERED.test(name),
  );
  if (unplaced.length > 0) report(false, `${revision}: no decision on ${unplaced.join(", ")}`);
  return total;
}

async function checkSchemas(url, era) {
  const { ok, stdout, stderr } = await npx(
    INSPECTOR,
    "--cli",
    url,
    "--method",
    "tools/list",
    "--strict",
    "--protocol-era",
    era,
  );
  const toolCount = ok ? JSON.parse(stdout).tools.length : 0;
  const findings = stderr.replaceAll(/^npm .*\n/gm, "");
  report(
    toolCount > 0 && findings === "",
    `Inspector --strict, ${era} era: ${toolCount} tools ${findings}`,
  );
}

if (parseInt(process.versions.node) < 22)
  throw new Error("the conformance suite and Inspector need Node 22 or later");
const changeTools = fixtureTool("test_trigger_tool_change", (_args, call) => {
  targets.fixtures.announceNewTools();
  return call.respond(textResult("announced"));
});
const targets = {
  device: await startTarget(),
  fixtures: await serve({ tools: [...tools, changeTools], resources }),
};
try {
  await checkTasks();
  for (const revision in SCENARIOS) {
    let total = 0;
    for (const where in targets)
      total += await checkConformance(revision, where, targets[where].http);
    console.log(`${revision}: ${total} checks passed`);
  }
  for (const era of ["legacy", "modern"]) await checkSchemas(targets.device.http, era);
} finally {
  for (const target of Object.values(targets)) await target.stop();
}
