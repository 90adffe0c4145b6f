import { run } from "../cli/command.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterThisTest, describeInBrowser, openBench, profileWith, textOf, until } from "./rig.js";

describeInBrowser("the workbench's forms", () => {
  test("a time limit that is no number is an error at its field, and the motor stays off", async () => {
    const { target, form, callTool, page } = await openBench();
    const field = form("set_relay").locator("[name=for_ms]");
    await page.getByRole("button", { name: "set_relay", exact: true }).click();
    for (const typed of ["5sec", "500-", "null", "0x10", "1,5"]) {
      await field.clear();
      await field.pressSequentially(typed);
      await field.press("Enter");
      await textOf(form("set_relay").getByRole("alert"), `“${typed}” is not a number`);
      expect(await field.getAttribute("aria-invalid")).toBe("true");
    }
    expect((await target.benchClient.state()).relays.motor_up.closes).toBe(0);

    await textOf(await callTool("set_relay", { for_ms: 60_000 }), "will switch it off");
    expect(await form("set_relay").getByRole("alert").count()).toBe(0);
  });

  test("unticking on switches off, whatever is left in for_ms", async () => {
    const { target, callTool } = await openBench();
    for (const left of ["60000", "5sec"]) {
      await textOf(await callTool("set_relay", { on: true, for_ms: 60_000 }), "motor_up is on");
      await textOf(
        await callTool("set_relay", { on: false, for_ms: left }),
        /^Confirmed.*motor_up is off/,
      );
      expect((await target.benchClient.state()).relays.motor_up.closed).toBe(false);
    }
  });

  test("a second call shows its own state, and not the first one's cancellation", async () => {
    const { callTool, actions, row } = await openBench();
    await callTool("play_tone", { duration_ms: 100_000 });
    await textOf(row("playback"), /playing.*sound/);
    const output = await callTool("play_tone");
    await textOf(actions, /play_tonecancelled/);
    await textOf(actions, /play_tonerunning/);
    expect(await output.textContent()).toBe("Waiting for the hardware…");
  });

  test("what a tool reads is shown as names and values", async () => {
    const { callTool } = await openBench();
    const status = await callTool("get_device_status");
    expect(await textOf(status, "motor_up")).not.toMatch(/[{}"]/);
    expect(await status.getByRole("term").allTextContents()).toContain("uptime_ms");
    expect(await textOf(await callTool("get_history"), "start: cause power_on")).not.toMatch(
      /[{}"]/,
    );
  });

  test("a recording can be played where its answer is", async () => {
    const pins = { mclk: 14, bclk: 13, ws: 11, dout: 12, din: 10 };
    const board = profileWith({
      audio: { codec: "es8388", pins, microphone: true, recording: true },
    });
    const { callTool } = await openBench({ board });
    const player = (await callTool("record_audio", { duration_ms: 300 })).locator("audio");
    expect(await until(() => player.evaluate(({ duration }) => duration))).toBeCloseTo(0.3, 1);
  });

  test("a call whose answer is lost is repeated under its own request id, and acts once", async () => {
    const { target, page, callTool } = await openBench({ board: "virtual-house" });
    const calls = [];
    await page.routeWebSocket(/mcp/, (near) => {
      const far = near.connectToServer();
      near.onMessage((text) => {
        if (text.includes('"name":"set_relay"')) calls.push(JSON.parse(text).params.arguments);
        far.send(text);
      });
      far.onMessage((text) => {
        const isFirstAnswer = text.includes('"message":"Unverified') && calls.length === 1;
        if (isFirstAnswer) void near.close();
        else near.send(text);
      });
    });
    await page.reload();
    await textOf(await callTool("set_relay", { name: "gate" }), "this call touched nothing");
    expect(calls).toEqual([expect.objectContaining({ request_id: expect.any(String) }), calls[0]]);
    expect((await target.benchClient.state()).relays.gate.closes).toBe(1);
    expect(await page.locator("[name=request_id]").count()).toBe(0);
  });

  test("the copied text for Claude Desktop starts the bridge with no PATH, and Copied resets", async () => {
    const permissions = ["clipboard-read", "clipboard-write"];
    const { target, page, button } = await openBench(
      { simulator: false, token: "only for this test" },
      { permissions },
    );
    await button("Claude Desktop").click();
    await button("Copy").click();
    await button("Copied").waitFor();
    const copied = await page.evaluate("navigator.clipboard.readText()");
    const printed = await run(["config", "claude-desktop", target.http, "--token", target.token]);
    expect(copied).toBe(printed.stdout.trim());

    const { command, args, env } = JSON.parse(copied).mcpServers.readback;
    const host = new Client({ name: "desktop", version: "1" });
    afterThisTest(() => host.close());
    await host.connect(
      new StdioClientTransport({ command, args, env: { ...env, PATH: "" }, stderr: "ignore" }),
    );
    await host.callTool({ name: "set_volume", arguments: { volume: 60 } });
    expect((await target.benchClient.state()).speaker.gain_db).toBe(-20);
    await button("Copy").waitFor();
  });

  test("arrow keys move through the ring's sizes, and only the button restarts the board", async () => {
    const { target, page, card, button, notices } = await openBench();
    const list = page.getByLabel("Frames × buffers");
    const starts = () => target.log().split("start_audio").length;
    const startsBefore = starts();
    await list.focus();
    for (const size of ["240x4", "480x6", "1000x8"]) {
      await page.keyboard.press("ArrowDown");
      expect(await list.inputValue()).toBe(size);
    }
    expect(await page.evaluate("document.activeElement.tagName")).toBe("SELECT");
    expect(starts()).toBe(startsBefore);

    await page.keyboard.press("Tab");
    await page.keyboard.press("Enter");
    await textOf(card("DMA ring"), /166.7 ms.*In use: 1000x8/);
    await textOf(card("Tools"), /1[6-9]\d ms/);
    expect(await page.evaluate("document.activeElement.textContent")).toBe(
      "Restart with this ring",
    );

    await page.route("**/dma/*", (route) => route.continue({ url: `${target.bench}/dma/0x0` }));
    await list.selectOption("64x3");
    await button("Restart with this ring").click();
    await textOf(notices, "That was refused");
    await until(async () => (await list.inputValue()) === "1000x8");
  });
});
