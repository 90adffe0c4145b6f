import { loadProfile } from "../../hosts/node/load-profile.js";

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

/**
 * The audio of `virtual` with recording, 16 relays and 8 servos. The pins that are left give two of each a sensor.
 */
function crowded() {
  const { i2c, audio } = loadProfile("virtual");
  const pins = [
    0, 3, 4, 5, 6, 7, 8, 9, 15, 16, 19, 20, 33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 45, 46, 47, 48,
  ];
  const relay = (index) => ({
    pin: pins.pop(),
    ...(index < 2 && { contact: { pin: pins.pop() } }),
  });
  const feedback = (index) => ({ pin: 1 + index, reading_at_min: 0.1, reading_at_max: 0.9 });
  const servo = (index) => ({ pin: pins.pop(), ...(index < 2 && { feedback: feedback(index) }) });
  return {
    name: "crowded",
    i2c,
    audio: { ...audio, recording: true },
    relays: Object.fromEntries(times(16, (index) => [`relay_${index}`, relay(index)])),
    interlocks: [],
    servos: Object.fromEntries(times(8, (index) => [`servo_${index}`, servo(index)])),
  };
}

/** Those that no cover has taken. */
export function freeRelays({ relays, covers = {} }) {
  const taken = Object.values(covers).flatMap(({ toggle, open, close }) => [toggle, open, close]);
  return Object.keys(relays).filter((name) => !taken.includes(name));
}

/** "crowded", a shipped board or a profile's file. */
export function profileOf(board) {
  if (board === "crowded") return crowded();
  const profile = loadProfile(board);
  // Budgets that no soak uses up, so that their accounts are kept all along.
  if (board === "virtual-house")
    Object.assign(profile.relays.pump, { daily_on_ms: 80_000_000, daily_amount: 100_000 });
  return profile;
}
