/**
 * Messages at each limit of docs/reference/limits.md. Each gives a message and its text, for a link's
 * `send`.
 */
import { times } from "./boards.js";

const MESSAGE_BYTES = 16 * 1024;
const VALUES = 256;
const NESTING = 32;
const ID_CHARS = 128;

const roomIn = (message) => MESSAGE_BYTES - Buffer.byteLength(JSON.stringify(message));
/** As the device counts them before it parses: one for each comma and each opening bracket. */
const valuesIn = (value) => JSON.stringify(value).match(/[,{[]/g)?.length ?? 0;

function filled(message, character) {
  const args = message.params.arguments;
  args.name = character.repeat(Math.floor(roomIn(message) / Buffer.byteLength(character)));
  return [message];
}

function withValues(message, entry) {
  const entries = times(
    Math.floor((VALUES - valuesIn(message)) / (1 + valuesIn(entry(0)[1]))),
    entry,
  );
  Object.assign(message.params.arguments, Object.fromEntries(entries));
  return [message];
}

const relayCall = (client) => client.callMessage("set_relay", { on: true, name: "" });

/** `unique` is a number that no other message has used. */
export const longId = (unique, character = "i") => String(unique).padEnd(ID_CHARS, character);

export const LARGEST = {
  "one string": (client) => filled(relayCall(client), "x"),
  "one CJK string": (client) => filled(relayCall(client), "音"),
  "white space"(client) {
    const message = client.callMessage("get_device_status");
    return [message, `{${" ".repeat(roomIn(message))}${JSON.stringify(message).slice(1)}`];
  },
  "strings under new names": (client, unique) =>
    withValues(relayCall(client), (index) => [
      `k${unique}_${index}`.padEnd(28, "k"),
      "v".repeat(29),
    ]),
  "empty objects": (client, unique) =>
    withValues(relayCall(client), (index) => [`k${unique}_${index}`, {}]),
  nesting(client) {
    const name = JSON.parse("[".repeat(NESTING - 3) + "]".repeat(NESTING - 3));
    return [client.callMessage("set_relay", { on: true, name })];
  },
};
