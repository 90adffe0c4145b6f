/** `readback workbench`. With --no-bench, a virtual board is to it what a real one would be. */
import { freePort, run } from "../cli/command.js";
import {
  describeInBrowser,
  openPage,
  otherClient,
  startDevice,
  startRelay,
  textOf,
} from "./rig.js";

const TOKEN = "the-owners-token-for-this-test-only";
const HOUSE = { board: "virtual-house", token: TOKEN };

describeInBrowser("readback workbench", () => {
  test("shows a device's parts, readings, forms, running actions and history, and never its token", async () => {
    const target = await startDevice(HOUSE);
    const client = await otherClient(target);
    for (let count = 1; count <= 25; count++)
      await client.call("set_light", { name: "porch", brightness: count });
    const relay = await startRelay(target, ["--no-bench"]);
    const { page, row, reading, callTool, detail, card, actions, button, requests } =
      await openPage(relay.url);
    await textOf(row("garage"), "closed");
    await textOf(reading("air.humidity"), "45 %");
    await textOf(await callTool("set_relay", { name: "fan" }), "Unverified");
    expect((await target.benchClient.state()).relays.fan.closed).toBe(true);
    await textOf(
      detail,
      /set_relay fan true unverified.*called by owner.*pad level.*answer: unverified/,
    );

    await client.call("wait_for", {
      reading: "doorbell",
      is: true,
      timeout_ms: 100_000,
      wait: false,
    });
    await textOf(actions, "wait_for doorbell truerunning");
    await target.benchClient.setReading("doorbell", true);
    await textOf(actions, "wait_for doorbell trueconfirmed");
    expect(await textOf(card("History"), "doorbell is active")).not.toContain("cause power_on");
    await button("Show older entries").click();
    const history = await textOf(card("History"), "cause power_on");
    expect(history.match(/set_light porch \d+/g)).toHaveLength(26);

    expect(await page.getByRole("heading", { level: 2 }).allTextContents()).toEqual([
      "Timeline",
      "Tools",
      "Parts",
      "Readings",
      "History",
      "Connect an AI host",
    ]);
    expect(await page.locator("[role=switch], .scope, .by-hand").count()).toBe(0);
    await textOf(card("Connect an AI host"), `config claude-code ${target.http}`);
    const setup = await (await fetch(`${relay.url}/workbench/setup`)).text();
    expect(JSON.stringify([await page.content(), requests, setup, relay.output])).not.toContain(
      TOKEN,
    );
    expect(requests.filter((url) => new URL(url).host !== new URL(relay.url).host)).toEqual([]);
  });

  test("adds the bench's side for a virtual board, and its tabs share one connection", async () => {
    const target = await startDevice(HOUSE);
    const { url } = await startRelay(target);
    const { row, context, card } = await openPage(url);
    await row("garage").getByRole("button", { name: "Open by hand" }).click();
    await textOf(row("garage"), /moved by hand.*100% open/);
    expect(await (await fetch(`${url}/workbench/setup`)).text()).not.toContain(TOKEN);
    const second = await context.newPage();
    await second.goto(url);
    await textOf(second.getByRole("region", { name: "Parts" }), "connections: 1");
    await textOf(card("Parts"), "connections: 1");
  });

  test("shows a token only its parts, and says when it is revoked", async () => {
    const target = await startDevice(HOUSE);
    const asOwner = (...words) => run(["token", ...words], { env: { READBACK_TOKEN: TOKEN } });
    const added = await asOwner(
      "add",
      target.http,
      "porter",
      "--role",
      "control",
      "--only",
      "porch",
      "--json",
    );
    const { url } = await startRelay(target, ["--no-bench"], JSON.parse(added.stdout).token);
    const { page, callTool, actions, notices } = await openPage(url);
    await (
      await otherClient(target)
    ).call("set_cover", { name: "garage", to: "open", wait: false });
    await callTool("set_light", { brightness: 40 });
    await textOf(actions, "set_light porch 40unverified");
    expect(await page.locator("main").textContent()).not.toMatch(/garage|soil|set_volume/);

    await asOwner("revoke", target.http, "porter");
    await textOf(notices, "refused the token");
  });

  test("says why the device is away, claims nothing meanwhile, and follows it back as another", async () => {
    const flags = ["--port", String(await freePort())];
    const target = await startDevice({ simulator: false, flags });
    const relay = await startRelay(target, ["--no-bench"]);
    const { row, notices, button, card } = await openPage(relay.url);
    await target.stop();
    await textOf(notices, `Nothing listens at ${new URL(target.http).host}`);
    expect(await row("volume").getByRole("cell").textContent()).toBe("no answer");

    await startDevice({ simulator: false, flags, board: "virtual-house" });
    await textOf(row("garage"), "closed");
    await button("set_cover").waitFor();
    expect((await card("History").textContent()).match(/cause power_on/g)).toHaveLength(1);
    expect(await row("motor_up").count()).toBe(0);

    expect(await relay.stop()).toMatchObject({ code: 0, stderr: "" });
    await textOf(notices, "readback workbench takes another");
  });
});
