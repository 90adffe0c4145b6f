import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FFMPEG, made, tone, wav } from "../stream/files.js";
import { withMetadata } from "../stream/station.js";

const MP3_SECONDS = 60;
const URL_CHARS = 2000;

/** On loopback. It needs `lame`, `ffmpeg` and `openssl`. Start it before the device, which must trust it. */
export async function startAudioServer() {
  // With no tag and no bit reservoir, copies can follow each other.
  const second = made(
    "lame -b 128 -t --nores - out.mp3",
    wav(tone(441, 44100, 44100), { rateHz: 44100 }),
  );
  const mp3 = Buffer.concat(Array(MP3_SECONDS).fill(second));
  const replies = repliesWith(mp3);
  const serve = ({ url, socket }, response) => {
    const location = urls[url.match(/^\/to\/(\w+)/)?.[1]];
    const reply = replies[url.match(/^\/(\w+)/)?.[1]];
    // By hand, because Node refuses to send a header that is not Latin-1.
    if (location)
      socket.end(`HTTP/1.1 302 Found\r\nLocation: ${location}\r\nContent-Length: 0\r\n\r\n`);
    else if (reply) reply(response, url);
    else response.end(mp3);
  };
  const pem = made("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout -");
  const folder = mkdtempSync(join(tmpdir(), "readback-soak-"));
  writeFileSync(
    (process.env.NODE_EXTRA_CA_CERTS = join(folder, "trusted.pem")),
    pem.subarray(pem.indexOf("-----BEGIN CERTIFICATE")),
  );
  const servers = [
    createServer({ maxHeaderSize: 65_536 }, serve),
    createSecureServer({ key: pem, cert: pem }, serve),
  ];
  await Promise.all(servers.map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
  const [port, securePort] = servers.map((server) => server.address().port);
  const base = `http://127.0.0.1:${port}`;
  const urls = {
    mp3: `${base}/tone.mp3`,
    long: `${base}/tone.mp3?`.padEnd(URL_CHARS, "x"),
    cjk: `${base}/`.padEnd(URL_CHARS, "音"),
    halfCjk: `${base}/`.padEnd(URL_CHARS / 2, "音"),
  };
  return {
    urls,
    redirectTo: (name) => `${base}/to/${name}`,
    bases: [base, `https://localhost:${securePort}`],
    close() {
      for (const server of servers) server.close().closeAllConnections();
      rmSync(folder, { recursive: true });
    },
  };
}

/** By the first word of the path. */
function repliesWith(mp3) {
  const speech = wav(tone(441, 44100, 13_230), { rateHz: 44100 });
  const [flac, opus, adpcm] = ["out.flac", "out.opus", "-c:a adpcm_ima_wav out.wav"].map((output) =>
    made(`${FFMPEG} -i - ${output}`, speech),
  );
  const titles = Array.from(
    { length: 200 },
    (_, index) => `StreamTitle='${index} ${"音".repeat(1300)}';`,
  );
  const radio = withMetadata(mp3, 8192, titles);
  const dropped = new Set();
  return {
    flac: (response) => response.end(flac),
    opus: (response) => response.end(opus),
    adpcm: (response) => response.end(adpcm),
    l16: (response) =>
      response
        .writeHead(200, { "content-type": "audio/L16;rate=44100;channels=2" })
        .end(speech.subarray(44)),
    slow: (response) => setTimeout(() => response.end(flac), 400),
    missing: (response) => response.writeHead(404).end(),
    playlist: (response, url) =>
      response.end(
        Buffer.from(
          `\ufeff[playlist]\r\nFile1=/missing\r\nFile2=${url.replace("playlist", "radio")}`,
          "utf16le",
        ),
      ),
    // The first listener of each URL is dropped after a second.
    radio({ socket }, url) {
      socket.write(`ICY 200 OK\r\nicy-name: ${"é".repeat(999)}\r\nicy-metaint: 8192\r\n\r\n`);
      socket.end(dropped.delete(url) ? radio : (dropped.add(url), radio.subarray(0, 20_000)));
    },
  };
}
