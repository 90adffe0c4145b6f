import { connectClient } from "../support/clients.js";
import { startTarget } from "../support/target.js";

test.each(["virtual", "virtual-es8311", "virtual-amp"])(
  "%s comes back from a power cut as it was",
  async (board) => {
    const target = await startTarget({ board });
    try {
      const before = await connectClient(target);
      const flashWrites = async () => (await target.benchClient.state()).flash.writes;
      const writesAtStart = await flashWrites();
      const { status, action_id } = await before.call("set_volume", { volume: 30 });
      expect(status).toBe("confirmed");
      const { speaker } = await target.benchClient.state();
      // How soon is tested on the virtual clock. The test's own time limit bounds this wait.
      while ((await flashWrites()) === writesAtStart);
      await target.benchClient.powerCycle();
      expect((await target.benchClient.state()).speaker).toEqual(speaker);

      const after = await connectClient(target, { over: "http" });
      expect((await after.call("get_device_status")).volume).toEqual({
        target: 30,
        actual: 30,
        settled: true,
      });
      expect(await after.call("get_action", { action_id })).toMatchObject({ status, actual: 30 });
      expect(await after.call("self_test")).toMatchObject({
        status: expect.stringMatching(/confirmed|unverified/),
      });
      await Promise.all([before.close(), after.close()]);
    } finally {
      await target.stop();
    }
  },
);
