/**
 * Takes the manual's pictures from the real page: `npm run build && npx tsx
 * tests/workbench/picture.ts`.
 */
import { join } from "node:path";
import { packageRoot } from "../../hosts/node/package-root.js";
import { run } from "../cli/command.js";
import { startTarget } from "../support/target.js";
import { launchChromium } from "./browser.js";

const browser = await launchChromium();

async function takePicture(name, board, act) {
  const target = await startTarget({ board });
  try {
    const page = await browser.newPage({
      viewport: { width: 1440, height: 900 },
      deviceScaleFactor: 2,
    });
    await page.goto(target.bench);
    await act(page, target);
    const { x, y, width, height } = await page.getByRole("article").boundingBox();
    const clip = { x: x - 14, y: y - 10, width: width + 28, height: height + 11 };
    await page.screenshot({ path: join(packageRoot, "docs", name), clip, fullPage: true });
  } finally {
    await target.stop();
  }
}

try {
  await takePicture(
    "pump.png",
    join(packageRoot, "docs/examples/garden.json"),
    async (page, { http }) => {
      await page.getByText("set_relay").first().waitFor();
      await run(["call", http, "set_relay", "name=pump", "on=true"]);
      await page.getByRole("heading", { name: /set_relay.*confirmed/ }).waitFor();
      await page.getByText("true at").waitFor();
    },
  );
  await takePicture("timeline.png", "virtual", async (page) => {
    // The first calls run cold code, and are slower than usual.
    for (const volume of [80, 50, 80]) {
      await page.getByRole("button", { name: "Change the volume during a tone" }).click();
      await page.getByRole("heading", { name: `set_volume ${volume} confirmed` }).waitFor();
      await page.getByText("after written").waitFor();
    }
  });
} finally {
  await browser.close();
}
