import fc from "fast-check";
import { HttpReply } from "../../drivers/audio/stream/http-reply.js";

/** Parses a reply that arrives in pieces of `pieceBytes` in turn, with a pause after each. */
function parse(text, pieceBytes = [2000]) {
  const bytes = Buffer.from(text);
  let offset = 0;
  let arrived = 0;
  const reply = new HttpReply({
    read: (max) =>
      offset < arrived
        ? bytes.subarray(offset, (offset = Math.min(arrived, offset + max)))
        : undefined,
  });
  const body = [];
  for (let pieces = 0; arrived < bytes.length; pieces++) {
    arrived = Math.min(bytes.length, arrived + pieceBytes[pieces % pieceBytes.length]);
    for (let piece; (piece = reply.readBody(7));) body.push(piece);
  }
  return {
    ...reply.head,
    body: String(Buffer.concat(body)),
    complete: reply.isComplete,
    endsAtClose: reply.endsAtClose,
  };
}

const OK = "HTTP/1.1 200 OK\r\n";
const CHUNKED = `${OK}Transfer-Encoding: Chunked\r\n\r\n`;
const DONE = { status: 200, body: "0123\r\n6789abc", complete: true };

test.each([
  ["a length", `${OK}content-LENGTH:13\r\n\r\n${DONE.body}and more`, DONE],
  [
    "chunks, an extension and a trailer",
    `${CHUNKED}A;x=y\r\n0123\r\n6789\r\n3\r\nabc\r\n0\r\nDigest: 1\r\n\r\n`,
    DONE,
  ],
  [
    "no length, no reason and bare line feeds",
    "HTTP/1.0 200\n\nabc",
    { body: "abc", complete: false, endsAtClose: true },
  ],
  [
    "early hints and a long header",
    `HTTP/1.1 103 Hints\r\n\r\n${OK}Policy: ${"x".repeat(9000)}\r\n\r\na`,
    { status: 200, body: "a" },
  ],
  [
    "a redirect",
    "HTTP/1.1 302 Found\r\nLocation: /café\r\nContent-Length: 0\r\n\r\n",
    { location: "/café", complete: true },
  ],
  [
    "too short a body",
    `${OK}Content-Length: 9\r\n\r\nabc`,
    { body: "abc", complete: false, endsAtClose: false },
  ],
  ["no last chunk", `${CHUNKED}3\r\nabc\r\n`, { body: "abc", complete: false, endsAtClose: false }],
])("a reply with %s is read the same however it is split", (_, text, expected) => {
  const pieces = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1 });
  const property = fc.property(pieces, (pieceBytes) =>
    expect(parse(text, pieceBytes)).toMatchObject(expected),
  );
  fc.assert(property, { seed: 5, numRuns: 30, examples: [[[1]]] });
});

test.each([
  ["SSH-2.0-OpenSSH\r\n", /not HTTP/],
  [`${OK}Content-Length: -1\r\n\r\n`, /Content-Length/],
  [`${CHUNKED}zz\r\n`, /chunk's size/],
  [OK + "A: b\r\n".repeat(3000), /over 16 KiB/],
  [CHUNKED + "\r\n".repeat(9000), /over 16 KiB/],
])("a malformed reply is refused (%#)", (text, cause) => expect(() => parse(text)).toThrow(cause));
