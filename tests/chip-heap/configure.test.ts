import { loadProfile, readProfileAsTyped } from "../../hosts/node/load-profile.js";
import { run } from "../cli/command.js";
import { describeOnChipHeap, withDevice } from "./rig.js";

describeOnChipHeap("a new profile", () => {
  test("is checked, stored and started within the chip's heap, from one full board to another", () =>
    withDevice({ board: "virtual-house" }, async ({ target, bench }) => {
      for (const board of ["virtual", "virtual-house"]) {
        const { code, stderr } = await run(["configure", target.http, board]);
        expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
        const { relays } = await bench.state();
        expect(Object.keys(relays)).toEqual(Object.keys(loadProfile(board).relays));
      }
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
