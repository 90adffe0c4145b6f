import {
  CALL,
  LIGHT_ACTION,
  MAX_CONNECTIONS,
  NOTHING,
  ROOM_FOR_OTHERS,
  sum,
} from "../../drivers/core/limits.js";
import { Memory } from "../../drivers/core/memory.js";

const WAITING_CALL = sum([1, CALL], [1, LIGHT_ACTION.waiting]);

test.each([1, 4, MAX_CONNECTIONS])(
  "actions that start beside a playback and %i calls leave room for the other clients, even for their second calls",
  (callCount) => {
    const memory = new Memory();
    const shared = sum([2, ROOM_FOR_OTHERS], [2, LIGHT_ACTION.running]);
    memory.limitTo({ shared, roomToRun: NOTHING });
    memory.take(sum([callCount, WAITING_CALL]));

    let runningCount = 0;
    while (memory.startRunning(LIGHT_ACTION, callCount + 1)) runningCount++;
    expect(runningCount).toBe(2);
    for (let count = callCount; count < MAX_CONNECTIONS; count++) {
      expect(memory.fits(WAITING_CALL, 0, ROOM_FOR_OTHERS)).toBe(true);
      memory.take(WAITING_CALL);
    }
  },
);
