import { startFastBench } from "./fast-bench.js";
import {
  describeInBrowser,
  heightOf,
  openBench,
  openPage,
  otherClient,
  pointsOf,
  textOf,
  until,
} from "./rig.js";

describeInBrowser("the workbench's timeline", () => {
  test("shows a confirmed action and a failed one, each with its evidence", async () => {
    const { target, page, callTool, detail, row, actions, requests } = await openBench();
    await callTool("set_volume", { volume: 80 });
    expect(await textOf(detail, "volume 50")).toMatch(/answer: confirmed.*volume 5080/);
    expect(await textOf(page.locator(".changed"), "DAC volume L")).toContain("3214");

    await page.getByRole("switch", { name: "i2c_lost_write" }).check();
    await until(async () => (await target.benchClient.state()).faults.includes("i2c_lost_write"));
    await callTool("set_volume", { volume: 20 });
    expect(await textOf(detail, /set_volume 20 failed.*answer: failed.*volume 80/)).toMatch(
      /actual 80.*0x1A.*0x14/,
    );
    expect(await detail.locator(".moment").count()).toBe(0);
    // Both columns are on the scale of set_volume.
    expect(await textOf(row("volume"), "asked 20")).toMatch(/80 asked 20 *80 \(−10.0 dB\)/);
    expect(await actions.allTextContents()).toEqual([
      expect.stringContaining("set_volume 20failed"),
      expect.stringContaining("set_volume 80confirmed"),
    ]);

    await actions.last().click();
    await textOf(detail, "set_volume 80");
    expect(await detail.getByRole("term").allTextContents()).toEqual([
      "register readback",
      "DMA drain",
    ]);
    expect(target.log()).not.toContain("get_device_status");
    expect(requests.filter((url) => !url.startsWith(target.bench) && url !== target.ws)).toEqual(
      [],
    );
  });

  test("shows other clients' actions, their text as text, and keeps the newest pinned", async () => {
    const { target, page, detail, row, card, actions, button } = await openBench({
      token: "a token+for this test only",
    });
    const client = await otherClient(target);
    await client.call("set_relay", { name: "motor_up", on: true });
    expect(await textOf(detail, "motor_up open")).toMatch(
      /pad level.*contact feedback.*motor_up open.*closed/,
    );
    expect(await textOf(row("motor_up"), /motor_up\s*on\s+closed/)).not.toContain("asked");

    await actions.filter({ hasText: "confirmed" }).click();
    await client.call("set_volume", { volume: "<img src=x><b>loud</b>" });
    await textOf(actions, "rejected");
    expect(await detail.getByRole("heading").textContent()).toContain("set_relay motor_up");
    await button("Follow the newest").click();
    expect(await textOf(detail, "rejected")).toContain("<img src=x><b>loud</b>");
    expect(await page.locator("img, b").count()).toBe(0);
    expect(await card("Connect an AI host").textContent()).toMatch(`${target.http} --header`);
  });

  test("has another client's long action while it runs, and its end after 55 later calls", async () => {
    const { target, actions, detail, button } = await openBench();
    const client = await otherClient(target);
    await client.call("play_tone", { frequency_hz: 440, duration_ms: 120_000, wait: false });
    await textOf(detail, /play_tone running.*called by local/);
    for (let count = 1; count <= 55; count++) await client.call("set_volume", { volume: count });
    await textOf(actions, "set_volume 55confirmed");
    expect(await actions.first().textContent()).toMatch(/^play_tonerunning/);

    await actions.first().click();
    await button("Cancel it").click();
    await textOf(detail, "play_tone cancelled");
    expect(await actions.first().textContent()).toMatch(/^play_tonecancelled/);
    await until(async () => !(await target.benchClient.isSounding()));
  });

  test("draws the tone under the volume change, and plays it to a listener", async () => {
    const { page, callTool, row, card, detail, button } = await openBench();
    await page.evaluate(`
      window.peak = 0;
      const start = AudioBufferSourceNode.prototype.start;
      AudioBufferSourceNode.prototype.start = function (when) {
        window.peak = this.buffer.getChannelData(0).reduce((a, b) => Math.max(a, b), window.peak);
        start.call(this, when);
      }; 0`);
    await button("Listen to the speaker").click();
    await callTool("play_tone", { duration_ms: 120_000 });
    await textOf(row("playback"), /playing.*sound/);
    await textOf(card("DMA ring"), "4 of 4 hold sound");
    await callTool("set_volume", { volume: 80 });
    await textOf(detail, "volume 50");
    expect(
      new Set((await pointsOf(detail.locator(".wave"))).map(([, y]) => y)).size,
    ).toBeGreaterThan(10);
    await until(() => page.evaluate("window.peak > 0.01"));
  });

  test("draws tones of 8 and 16 kHz as sound in every column", async () => {
    const { page, callTool, button, actions } = await openBench();
    for (const frequency_hz of [8000, 16_000]) {
      await textOf(
        await callTool("play_tone", { frequency_hz, duration_ms: 120_000, until: "started" }),
        "Confirmed",
      );
      // The newest half second of the strip: its outline runs out along the top and back along the bottom.
      await until(async () => {
        const points = await pointsOf(page.locator(".timeline > .chart .wave"));
        return points.slice(375, 400).every(([, top], at) => points[424 - at][1] - top > 25);
      });
      await button("Stop everything").click();
      await until(
        async () =>
          heightOf((await pointsOf(page.locator(".timeline > .chart .wave"))).slice(395, 405)) ===
          0,
      );
    }
    expect(await actions.filter({ hasText: "stop_all" }).count()).toBe(2);
  });

  test("prints the moment that a change became true, for a step of 1 and a timed switch-off too", async () => {
    const { callTool, detail, actions, button } = await openBench();
    await callTool("set_volume", { volume: 51 });
    await textOf(detail, /set_volume 51 confirmed.*true at [\d.]+ ms/);
    await callTool("set_relay", { for_ms: 300 });
    await textOf(
      detail,
      /timed_switch_off motor_up false confirmed.*true (at )?[\d.]+ ms.*motor_up closed.*open/,
    );

    await button("Change the volume during a tone").click();
    await actions.filter({ hasText: "set_volume 81confirmed" }).click();
    const label = await detail
      .getByText(/^true at [\d.]+ ms, [\d.]+ ms after written$/)
      .boundingBox();
    const line = await detail
      .locator(".moment line")
      .evaluate((element) => element.getBoundingClientRect().x);
    expect(line > label.x && line < label.x + label.width).toBe(false);
    expect(await textOf(actions, "play_toneconfirmed")).not.toContain("started");
  });

  test("tells an action's answer from its end, and does not title a failed self test as passed", async () => {
    const { target, callTool, detail, actions, card } = await openBench();
    await callTool("set_servo", { name: "arm", angle: 150, wait: false });
    expect(await textOf(detail, /answer: accepted.*end: confirmed/)).not.toContain(
      "answer: confirmed",
    );

    await target.benchClient.startFault("speaker_open");
    await callTool("self_test");
    await textOf(detail, /self_test failed.*dma: ok.*microphone: failed/);
    expect(await actions.first().textContent()).not.toContain("passed");
    expect(await textOf(card("History"), /self_test.*failed/)).not.toContain("passed");
  });

  test("marks a change of volume on a board with no codec, by its sound if there is any", async () => {
    const { page, callTool, detail, button } = await openBench({ board: "virtual-amp" });
    await callTool("set_volume", { volume: 60 });
    expect(await textOf(detail, /in force by [\d.]+ ms, says the firmware/)).not.toContain(
      "0.0 dB",
    );

    await button("Change the volume during a tone").click();
    const text = await textOf(detail, /set_volume 90 confirmed.*true at [\d.]+ ms.*sound level/);
    const [before, after] = [...text.matchAll(/−([\d.]+) dB/g)].map(([, db]) => -Number(db));
    expect(after - before).toBeCloseTo(15, 0);
    expect(await page.getByRole("heading", { name: "registers" }).count()).toBe(0);
    expect(await page.getByRole("switch", { name: "servo_jam" }).count()).toBe(0);
  });

  test("after a reload, says that an old change's curve is gone, and draws none", async () => {
    const { target, page, actions, detail } = await openBench();
    const client = await otherClient(target);
    for (let count = 0; count < 47; count++)
      await client.call("set_volume", { volume: count % 2 ? 0 : 100 });
    await page.reload();
    await textOf(detail, /volume 0100/);
    await actions.last().click();
    await textOf(detail, "The curve of volume is gone");
    expect(await detail.locator(".curve, .moment").count()).toBe(0);
  });

  test("draws what the bench still has of a 32 s tone", async () => {
    const fast = await startFastBench();
    const { callTool, detail } = await openPage(fast.bench);
    await callTool("play_tone", { duration_ms: 32_000 });
    await textOf(detail, "running");
    fast.skip(32_000);
    await textOf(detail, /play_tone confirmed.*The start of the sound is gone/);
    const points = await pointsOf(detail.locator(".wave"));
    expect(heightOf(points)).toBeGreaterThan(100);
    expect(points[0][0]).toBeGreaterThan(30);
  });
});
