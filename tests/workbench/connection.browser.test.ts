import { freePort, run } from "../cli/command.js";
import { connectClient } from "../support/clients.js";
import {
  afterThisTest,
  describeInBrowser,
  openBench,
  profileWith,
  startDevice,
  textOf,
  until,
} from "./rig.js";

describeInBrowser("the workbench's connection", () => {
  test("after a restart of the process it starts afresh, with the new board's parts and tools", async () => {
    const flags = ["--bench-port", String(await freePort())];
    const { target, page, callTool, button, notices, actions, form, row } = await openBench({
      simulator: false,
      flags,
    });
    await textOf(await callTool("set_mute"), "Confirmed");
    await textOf(page.locator(".changed"), "mute and ramp");

    await target.stop();
    await textOf(notices, /Nothing answers at.*If the virtual board starts again on this port/);
    const board = profileWith({ servos: {}, lights: { desk: { pin: 15 } } });
    await startDevice({ simulator: false, flags, board });
    await button("set_light").waitFor();
    await button("volume_up").click();
    await textOf(row("volume"), /55 *55 \(−22.5 dB\)/);
    expect(await page.locator(".changed span").allTextContents()).toEqual([
      "DAC volume L",
      "DAC volume R",
    ]);
    await button("set_mute").click();
    expect(await form("set_mute").locator("output").textContent()).toBe("");
    expect(await actions.allTextContents()).toEqual([expect.stringMatching(/^button 55/)]);
    expect(await button("set_servo").count()).toBe(0);
    expect(await notices.textContent()).toBe("");
  });

  test("it follows readback configure to the new profile's parts and tools", async () => {
    const { target, callTool, row, button } = await openBench({ simulator: false });
    const profile = profileWith({ servos: {}, lights: { desk: { pin: 15 } } });
    expect(await run(["configure", target.http, profile])).toMatchObject({ code: 0 });
    await textOf(await callTool("set_light", { brightness: 100 }), "Unverified");
    await textOf(row("desk"), "100% duty");
    expect([await row("arm").count(), await button("set_servo").count()]).toEqual([0, 0]);
  });

  test("a power cut ends the old answers, and keeps what was typed", async () => {
    const { callTool, button, notices, form } = await openBench();
    const output = await callTool("set_volume", { volume: 35 });
    await textOf(output, "Confirmed");
    await button("Cut the power").click();
    await textOf(notices, "The device has restarted");
    expect(await output.textContent()).toBe("");
    expect(await form("set_volume").locator("[name=volume]").inputValue()).toBe("35");
    await textOf(await callTool("set_mute"), "Confirmed");
  });

  test("a request that gets no answer is told plainly, until the board is back", async () => {
    const { target, page, button, notices } = await openBench();
    // The same timeouts, sooner.
    await page.evaluate(`{
      const timeout = AbortSignal.timeout;
      AbortSignal.timeout = (ms) => timeout.call(AbortSignal, ms / 5);
    }`);
    await button("volume_up").hover();
    await page.waitForResponse(/workbench\/live/);
    process.kill(target.pid, "SIGSTOP");
    try {
      await button("volume_up").dispatchEvent("click");
      expect(await textOf(notices, "did not answer within 10 s")).not.toContain("signal");
    } finally {
      process.kill(target.pid, "SIGCONT");
    }
    await until(async () => (await notices.textContent()) === "");
  });

  test("on a port that was picked from the free ones, it does not promise to come back", async () => {
    const { target, notices } = await openBench({ simulator: false });
    await target.stop();
    expect(await textOf(notices, "takes another when it starts again")).not.toMatch(
      /reconnect|carries on/,
    );
  });

  test("a ninth tab takes a place, and the tab that lost it says why", async () => {
    // The least that nine pages can have to draw.
    const board = profileWith(
      { audio: undefined, buttons: undefined, relays: { lamp: { pin: 38 } } },
      "virtual-amp",
    );
    const { target, page, context } = await openBench(
      { board },
      { viewport: { width: 360, height: 200 } },
    );
    const tabs = [page];
    while (tabs.length < 9) {
      tabs.push(await context.newPage());
      await tabs.at(-1).goto(target.bench);
      await tabs.at(-1).getByText("is answering").waitFor();
    }
    const noticesOf = (some) =>
      Promise.all(some.map((tab) => tab.locator(".notices").textContent()));
    const loser = await until(
      async () => tabs[(await noticesOf(tabs)).findIndex((text) => text.includes("gave"))],
    );
    expect(await noticesOf([loser])).toEqual([
      expect.stringMatching(/to another client. It serves 8 connections/),
    ]);

    await tabs.find((tab) => tab !== loser).close();
    await loser.getByRole("button", { name: "Connect again" }).click();
    await loser.getByText("is answering").waitFor();
  });

  test("when every place is busy, it says so, and connects once one is free", async () => {
    const { target, page, notices } = await openBench({ board: "virtual-house" });
    await page.goto("about:blank");
    const clients = [];
    afterThisTest(() => Promise.all(clients.map((client) => client.close())));
    while (clients.length < 8) {
      clients.push(await connectClient(target));
      clients
        .at(-1)
        .call("wait_for", { reading: "doorbell", is: true, timeout_ms: 100_000 })
        .catch(() => {});
    }
    await page.goto(target.bench);
    expect(await textOf(notices, "refuses this page a connection")).toContain("8 connections");
    await clients[0].close();
    await page.getByText("is answering").waitFor();
  });
});
