/** The workbench in real Chromium, against a device in a process of its own. */
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packageRoot } from "../../hosts/node/package-root.js";
import { start } from "../cli/command.js";
import { connectClient } from "../support/clients.js";
import { describeIf } from "../support/needs.js";
import { startTarget } from "../support/target.js";
import { chromiumPath, launchChromium } from "./browser.js";

export { until } from "../cli/command.js";

export const PHONE = { viewport: { width: 360, height: 700 } };
const PATIENCE_MS = 20_000;

jest.setTimeout(180_000);

let browser;
let cleanUps = [];

/** The tests of one file share a browser. An exception in a page fails its test. */
export function describeInBrowser(title, tests) {
  describeIf(chromiumPath, "Chromium on the PATH")(title, () => {
    beforeAll(async () => void (browser = await launchChromium()));
    afterAll(() => browser?.close());
    afterEach(async () => {
      const failures = [];
      for (const cleanUp of cleanUps.reverse())
        await cleanUp().catch((thrown) => failures.push(thrown));
      cleanUps = [];
      if (failures.length > 0) throw failures[0];
    });
    tests();
  });
}

export function afterThisTest(cleanUp) {
  cleanUps.push(cleanUp);
}

/** A device that ends with the test, unless the test has stopped it. */
export async function startDevice(options = {}) {
  const target = await startTarget(options);
  let stopped;
  const stop = () => (stopped ??= target.stop());
  afterThisTest(stop);
  return { ...target, stop };
}

/** A file with a shipped virtual board's profile, and these keys in place of its own. */
export function profileWith(keys, name = "virtual") {
  const shipped = readFileSync(
    join(packageRoot, `hosts/virtual-board/boards/${name}.json`),
    "utf8",
  );
  const folder = mkdtempSync(join(tmpdir(), "readback-workbench-"));
  afterThisTest(async () => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "board.json"), JSON.stringify({ ...JSON.parse(shipped), ...keys }));
  return join(folder, "board.json");
}

/** Another MCP client than the page. */
export async function otherClient(target) {
  const client = await connectClient(target, { over: "http" });
  afterThisTest(() => client.close());
  return client;
}

/** `readback workbench`, as a process. */
export async function startRelay(target, flags = [], token = target.token) {
  const { child, output, ended } = start(
    ["workbench", target.http, "--port", "0", "--json", ...flags],
    { env: { READBACK_TOKEN: token } },
  );
  const stop = async () => (child.kill(), ended);
  afterThisTest(stop);
  await Promise.race([once(child.stdout, "data"), ended]);
  if (!output.stdout) throw new Error(`the relay did not start: ${output.stderr}`);
  return { url: JSON.parse(output.stdout).workbench, output, stop };
}

/** A virtual board's own page. */
export async function openBench(options = {}, pageOptions = {}) {
  const target = await startDevice(options);
  return { target, ...(await openPage(target.bench, pageOptions)) };
}

export async function openPage(url, options = {}) {
  const context = await browser.newContext({ viewport: { width: 1400, height: 900 }, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const errors = [];
  const requests = [];
  context.on("weberror", (error) => errors.push(error.error()));
  context.on("request", (request) => requests.push(request.url()));
  afterThisTest(async () => {
    await context.close();
    if (errors.length > 0) throw errors[0];
  });
  const page = await context.newPage();
  page.on("websocket", (socket) => requests.push(socket.url()));
  await page.goto(url);
  await page.getByText("is answering").waitFor();

  const form = (tool) => page.getByRole("form", { name: tool });
  return {
    page,
    context,
    requests,
    form,
    card: (name) => page.getByRole("region", { name }),
    row: (name) =>
      page.getByRole("row").filter({ has: page.getByRole("rowheader", { name, exact: true }) }),
    reading: (name) => page.getByRole("listitem", { name, exact: true }),
    button: (name) => page.getByRole("button", { name, exact: true }),
    detail: page.getByRole("article"),
    actions: page.getByRole("list", { name: "Actions" }).getByRole("button"),
    notices: page.locator(".notices"),
    /** Fills in a tool's form as a person would, and gives the place of its answer. */
    callTool: async (tool, fields = {}) => {
      await page.getByRole("button", { name: tool, exact: true }).click();
      for (const [name, value] of Object.entries(fields)) {
        const field = form(tool).locator(`[name=${name}]`);
        if (typeof value === "boolean") await field.setChecked(value);
        else if (await field.evaluate(({ tagName }) => tagName === "SELECT"))
          await field.selectOption(value);
        else await field.fill(String(value));
      }
      await form(tool).getByRole("button").click();
      return form(tool).locator("output");
    },
  };
}

/** Waits until the element has that text, and gives all of it. */
export async function textOf(locator, hasText) {
  try {
    return await locator.filter({ hasText }).first().textContent();
  } catch {
    throw new Error(
      `${hasText} never showed in ${JSON.stringify(await locator.allTextContents())}`,
    );
  }
}

/** The points of an SVG polygon or polyline. */
export async function pointsOf(shape) {
  return (await shape.getAttribute("points"))
    .split(" ")
    .map((point) => point.split(",").map(Number));
}

export function heightOf(points) {
  const ys = points.map(([, y]) => y);
  return Math.max(...ys) - Math.min(...ys);
}
