import {
  describeInBrowser,
  openBench,
  otherClient,
  PHONE,
  profileWith,
  textOf,
  until,
} from "./rig.js";

const LONG_NAME = "greenhouse_north_window_heater_2";

const CONTROLS = "button, select, summary, input, [tabindex]";

/** Runs in the page, as do the next two. */
function overflowing(elements) {
  const spills = (element) => element.scrollWidth > element.clientWidth + 1;
  return elements
    .filter((element) => element.clientWidth > 0 && spills(element))
    .map((element) => element.textContent);
}

function textsOutside(svg) {
  const { left, right } = svg.getBoundingClientRect();
  const isOutside = (box) => box.left < left - 1 || box.right > right + 1;
  return [...svg.querySelectorAll("text")]
    .filter((text) => isOutside(text.getBoundingClientRect()))
    .map((text) => text.textContent);
}

function contrastOf(element) {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminanceOf = (colour) => {
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    const [red, green, blue] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4,
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const { color, backgroundColor } = getComputedStyle(element);
  const ratio = luminanceOf(backgroundColor) / luminanceOf(color);
  return Math.max(ratio, 1 / ratio);
}

describeInBrowser("the workbench's layout", () => {
  test("on a phone, a power cut leaves the registers readable and its notice on the screen", async () => {
    const { page, button, notices } = await openBench({ board: "virtual-es8311" }, PHONE);
    await page.getByRole("heading", { name: "ES8311 registers" }).waitFor();
    await button("volume_up").click();
    await page.locator(".changed").first().waitFor();
    await button("Cut the power").click();
    await textOf(notices, /restart/);
    const { y, height } = await notices.boundingBox();
    expect(await page.evaluate("scrollY")).toBeGreaterThan(300);
    expect([y >= 0, y + height <= PHONE.viewport.height]).toEqual([true, true]);

    await textOf(notices, "has restarted");
    // As wide as a row ever gets: with its old value beside the new one.
    const rows = page.locator(".registers li");
    await rows.evaluateAll((all) =>
      all.forEach(
        (row) => row.querySelector("del") || row.insertAdjacentHTML("beforeend", "<del>00</del>"),
      ),
    );
    expect(await page.locator(".registers :is(li, li *)").evaluateAll(overflowing)).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
  });

  test("on a phone, the tab order is the screen's, controls are large, and a keyboard is enough", async () => {
    const { page, detail } = await openBench(
      { board: "virtual-house" },
      { ...PHONE, colorScheme: "dark" },
    );
    const count = await page.locator(CONTROLS).filter({ visible: true }).count();
    const stops = [];
    while (stops.length < count) {
      await page.keyboard.press("Tab");
      stops.push(
        await page.evaluate(() => {
          const { activeElement } = document;
          const { top, bottom, height } = (
            activeElement.closest("label") ?? activeElement
          ).getBoundingClientRect();
          return {
            what: activeElement.outerHTML,
            top: top + scrollY,
            bottom: bottom + scrollY,
            height,
          };
        }),
      );
    }
    expect(stops.filter(({ bottom }, at) => bottom <= stops[at - 1]?.top)).toEqual([]);
    expect(stops.filter(({ height }) => height < 43.5)).toEqual([]);

    await page.locator("[name=volume]").selectText();
    await page.keyboard.type("35\n");
    await textOf(detail, "set_volume 35 confirmed");
    expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(360);
    expect(await page.evaluate("getComputedStyle(document.body).backgroundColor")).toBe(
      "rgb(13, 16, 21)",
    );
  });

  test("a long name is whole at every width, and every badge has a contrast of 4.5", async () => {
    const board = profileWith({ relays: { [LONG_NAME]: { pin: 38 } }, interlocks: [] });
    const { target, page, detail, actions } = await openBench({ board });
    const client = await otherClient(target);
    await client.call("set_volume", { volume: 60 });
    await client.call("set_volume", { volume: 600 });
    await client.call("play_tone", { frequency_hz: 440, duration_ms: 100_000, wait: false });
    await client.call("play_tone", { frequency_hz: 440, duration_ms: 100_000, wait: false });
    await client.call("set_relay", { name: LONG_NAME, on: true });
    await textOf(detail, `${LONG_NAME} open`);
    await textOf(actions, "running");
    for (const width of [1400, 800, 360]) {
      await page.setViewportSize({ width, height: 900 });
      const chart = detail.locator("svg");
      await until(() =>
        chart.evaluate((svg) => Math.abs(svg.clientWidth - svg.parentElement.clientWidth) <= 1),
      );
      expect(await chart.evaluate(textsOutside)).toEqual([]);
      expect(
        await page
          .locator(".card, .actions code, .actions button, th, td")
          .evaluateAll(overflowing),
      ).toEqual([]);
    }

    // No quick action ends as timeout.
    await detail.evaluate((element) =>
      element.insertAdjacentHTML("beforeend", '<span class="badge is-timeout">x</span>'),
    );
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      for (const tone of ["confirmed", "unverified", "rejected", "cancelled", "running", "timeout"])
        expect(
          await page.locator(`.badge.is-${tone}`).first().evaluate(contrastOf),
        ).toBeGreaterThan(4.5);
    }
  });
});
