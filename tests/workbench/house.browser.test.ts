import { describeInBrowser, openBench, profileWith, textOf, until } from "./rig.js";

const HOUSE = { board: "virtual-house" };

describeInBrowser("the workbench's house", () => {
  test("draws a door where it is, moves it by hand, and charts its run", async () => {
    const { target, row, callTool, detail, reading } = await openBench(HOUSE);
    const [said, done] = [0, 1].map((column) => row("garage").getByRole("cell").nth(column));
    const panelOf = async (cell) => Number(await cell.locator(".panel").getAttribute("height"));
    expect(await panelOf(done)).toBe(32);
    await done.getByRole("button", { name: "Open by hand" }).click();
    await textOf(said, /open.*moved by hand/);
    await textOf(reading("door_open"), /active.*it follows cover garage/);
    expect((await target.benchClient.state()).covers.garage.percent_open).toBe(100);
    expect([await panelOf(said), await panelOf(done)]).toEqual([0, 0]);

    await callTool("set_cover", { name: "garage", to: "closed" });
    // The end stops cannot tell how far it is, and the page does not guess.
    await textOf(said, /\?between/);
    await until(async () => ![0, 32].includes(await panelOf(done)));
    await textOf(detail, /set_cover garage → closed confirmed.*true at.*garage 100% open.*0% open/);

    await row("blind").getByRole("button", { name: "Open by hand" }).click();
    expect(await textOf(row("blind"), "100% open")).toMatch(/\? *no sensor/);
  });

  test("the bench rings the doorbell, whose light is drawn lit, and a fade is charted", async () => {
    const { target, row, reading, callTool, detail, card } = await openBench(HOUSE);
    const glow = () => row("porch").locator(".glass").last().getAttribute("fill-opacity");
    expect(await glow()).toBe("0");
    await reading("doorbell").getByRole("switch").check();
    await textOf(row("porch"), /no sensor, asked 100, its output reads 100.*100% duty/);
    expect([await glow(), (await target.benchClient.state()).lights.porch.duty]).toEqual(["1", 1]);
    await textOf(card("History"), "doorbell is active");

    await callTool("set_light", { name: "porch", brightness: 0, fade_ms: 200 });
    await textOf(detail, /set_light porch 0 unverified.*true at.*porch 100% duty.*0% duty/);
  });

  test("plots a sensor that the bench sets, and leaves a gap where it could not be read", async () => {
    const { target, page, reading } = await openBench(HOUSE);
    const set = async (name, text) => {
      await reading(name).getByRole("textbox").fill(text);
      await reading(name).getByRole("button", { name: "Set" }).click();
    };
    await set("soil", "20%");
    await textOf(reading("soil").getByRole("alert"), "Type a number from");
    await set("soil", "20");
    await textOf(reading("soil"), /(19\.\d|20(\.\d)?) %.* to .*last \d+ s.*Really 20/);
    expect((await target.benchClient.state()).readings.soil).toBe(20);
    const path = (name) => reading(name).locator(".plot path").getAttribute("d");
    expect(await path("soil")).toMatch(/ 4\.0.* 40\.0/);

    await page.getByRole("switch", { name: "sensor_dead" }).check();
    await textOf(reading("air.temperature"), "unknown");
    await page.getByRole("switch", { name: "sensor_dead" }).uncheck();
    await textOf(reading("air.temperature"), "21 °C");
    expect((await path("air.temperature")).match(/M/g).length).toBeGreaterThan(1);
  });

  test("shows a call that waits for a press, and what is left of a budget", async () => {
    const board = profileWith({
      audio: undefined,
      buttons: undefined,
      interlocks: [],
      inputs: { consent: { pin: 5 } },
      relays: { heater: { pin: 38, daily_on_ms: 600_000, require_press: { input: "consent" } } },
    });
    const { target, callTool, detail, reading, row } = await openBench({ board });
    const output = await callTool("set_relay", { for_ms: 60_000 });
    await textOf(detail, /set_relay heater true waiting.*it is waiting for.*consent/);
    expect((await target.benchClient.state()).relays.heater.closed).toBe(false);
    await reading("consent").getByRole("switch").check();
    await textOf(output, "Unverified");
    await textOf(row("heater"), /off in .* of its daily time left.*closed/);
  });
});
