import { keepOnlyQuestions } from "../../hosts/esp32s3/mdns-query.js";

const name = (text) => [...text.split(".").flatMap((label) => [label.length, ...Buffer.from(label)]), 0];
const PTR_IN = [0, 12, 0, 1];
const packet = ({ flags = 0, questions = 1, answers = 0 }, ...body) =>
  Uint8Array.of(0, 0, flags, 0, 0, questions, 0, answers, 0, 0, 0, 0, ...body.flat());

test("a query passes, compressed names included, and its known answers are hidden", () => {
  const body = [name("_mcp._tcp.local"), PTR_IN, [5, ...Buffer.from("_http"), 0xc0, 17], PTR_IN, [0xc0, 12], PTR_IN];
  const query = packet({ questions: 2, answers: 1 }, ...body);
  expect(keepOnlyQuestions(query)).toBe(true);
  expect(query).toEqual(packet({ questions: 2 }, ...body));
});

test.each([
  ["a response", packet({ flags: 0x84 }, name("a.local"), PTR_IN)],
  ["a name that points at itself", packet({}, [0xc0, 12], PTR_IN)],
  ["a name that points back at its own label", packet({}, [1, 97, 0xc0, 12], PTR_IN)],
  ["a pointer past the end", packet({}, [0xc0, 200], PTR_IN)],
  ["a label that is too long", packet({}, name("a".repeat(64)), PTR_IN)],
  ["fewer questions than announced", packet({ questions: 2 }, name("a.local"), PTR_IN)],
  ["too many questions", packet({ questions: 33 }, ...Array(33).fill([0, ...PTR_IN]))],
  ["no question", packet({ questions: 0 })],
])("%s is dropped", (_what, bytes) => {
  expect(keepOnlyQuestions(bytes)).toBe(false);
});

test("a query cut short anywhere is dropped", () => {
  const query = packet({}, name("_mcp._tcp.local"), PTR_IN);
  const passing = Array.from(query, (_byte, length) => length).filter((end) => keepOnlyQuestions(query.slice(0, end)));
  expect(passing).toEqual([]);
});
