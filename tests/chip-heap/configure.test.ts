import { loadProfile, readProfileAsTyped } from "../../hosts/node/load-profile.js";
import { run } from "../cli/command.js";
import { describeOnChipHeap, withDevice } from "./rig.js";

describeOnChipHeap("a new profile", () => {
  test("is checked on a full board, and is rolled back if it leaves too little heap", () =>
    withDevice({ board: "virtual-house" }, async ({ target, bench }) => {
      expect(await run(["configure", target.http, "virtual"])).toMatchObject({ code: 0 });
      // A stored profile is on the heap, and a built-in one is not.
      expect(await run(["configure", target.http, "virtual-house"])).toMatchObject({
        code: 1,
        stderr: expect.stringMatching(/rolled back: The heaviest load/),
      });
      const { relays } = await bench.state();
      expect(Object.keys(relays)).toEqual(Object.keys(loadProfile("virtual").relays));
    }));

  test("cannot use up the heap with names that the engine never frees", () =>
    withDevice({ board: "virtual-house" }, async ({ target, connect }) => {
      const { value } = readProfileAsTyped("virtual-house");
      const statuses = new Set();
      for (let round = 0; round < 300; round++) {
        const body = JSON.stringify({ ...value, [`key_number_${round}`]: 1 });
        const url = new URL("/admin/device/profile", target.http);
        const response = await fetch(url, { method: "PUT", body });
        await response.text();
        statuses.add(response.status);
      }
      expect([...statuses]).toEqual([400]);
      expect((await connect().call("stop_all")).outcome).toMatch(/confirmed|unverified/);
    }));
});
