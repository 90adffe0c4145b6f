import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { createServer as createTcpServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadProfile } from "../../hosts/node/load-profile.js";
import { steady } from "../stream/rig.js";
import { execFileSync } from "../support/blocking.js";
import { connectClient } from "../support/clients.js";
import { describeWith } from "../support/needs.js";
import { startTarget } from "../support/target.js";

const BODY = steady(9000, 200);
const EC_KEY = "-newkey ec -pkeyopt ec_paramgen_curve:P-256";

/** `system` stands for a public authority, `owner` is in the profile, and `stranger` is in neither. */
const CERTIFICATES = `
  printf '[ca]\\ndefault_ca=own\\n[own]\\ndatabase=index\\nnew_certs_dir=.\\nrand_serial=yes\\nunique_subject=no\\n' > ca.cnf
  printf 'default_md=sha256\\ncopy_extensions=copy\\npolicy=any\\n[any]\\ncommonName=supplied\\n' >> ca.cnf
  touch index
  root() { openssl req -x509 ${EC_KEY} -nodes -subj /CN=$2 -keyout $1.key -out $1.pem; }
  issue() {
    openssl req \${6:-${EC_KEY}} -nodes -subj /CN=$1 -addext $3 -keyout $1.key -out $1.csr
    openssl ca -batch -notext -config ca.cnf -cert $2.pem -keyfile $2.key -startdate $4 -enddate $5 -in $1.csr -out $1.pem
  }
  name=subjectAltName=DNS:localhost from=20200101000000Z to=20991231000000Z
  root system system; root owner owner; root stranger stranger; root self-signed localhost
  issue middle system basicConstraints=critical,CA:true $from $to
  issue public middle $name $from $to "-newkey rsa:2048"
  issue own owner $name $from $to
  issue expired owner $name $from 20210101000000Z
  issue early owner $name 20980101000000Z $to
  issue wrong-name owner subjectAltName=DNS:other.test $from $to
  issue unknown stranger $name $from $to
  issue forged own $name $from $to
  cat middle.pem >> public.pem; cat own.pem >> forged.pem`;

describeWith("openssl")("HTTPS", () => {
  let folder, target, host;
  const read = (name) => readFileSync(join(folder, name), "utf8");

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "readback-tls-"));
    execFileSync("sh", ["-ec", CERTIFICATES], { cwd: folder, stdio: "pipe" });
    process.env.NODE_EXTRA_CA_CERTS = join(folder, "system.pem");
    const { name, i2c, audio } = loadProfile("virtual");
    const profile = { name, i2c, audio: { ...audio, https: { authority: read("owner.pem") } } };
    const board = join(folder, "board.json");
    writeFileSync(board, JSON.stringify(profile));
    target = await startTarget({ board });
    host = await connectClient(target);
  });

  afterAll(async () => {
    await host.close();
    await target.stop();
    rmSync(folder, { recursive: true });
  });

  async function playFrom(name, options, path = "/?key=secret") {
    const requests = [];
    const server = createServer(
      { key: read(`${name}.key`), cert: read(`${name}.pem`), ...options },
      ({ url }, response) => {
        requests.push(url);
        response.end(BODY);
      },
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    await target.benchClient.clearRecording();
    const url = `https://localhost:${server.address().port}${path}`;
    const result = await host
      .call("play_audio", { url, until: "finished" })
      .finally(() => server.close());
    expect(JSON.stringify(result) + target.log()).not.toContain("secret");
    return {
      result,
      requests,
      heard: (await target.benchClient.recording()).filter(Boolean).length,
    };
  }

  test.each([
    ["a public authority, by way of another", "public", {}],
    ["the owner's authority", "own", {}],
    ["the owner's authority, with only TLS 1.2", "own", { maxVersion: "TLSv1.2" }],
  ])("plays with a certificate from %s", async (_, name, options) => {
    const { result, heard } = await playFrom(name, options);
    expect([result, heard]).toMatchObject([{ status: "confirmed", played_ms: 200 }, 96 * 200]);
  });

  test("sends the longest URL whole", async () => {
    const path = `/?${"x".repeat(2020)}`;
    expect((await playFrom("own", {}, path)).requests).toEqual([path]);
  });

  test.each([
    ["expired", /has expired/],
    ["early", /not (yet valid|valid yet)/],
    ["wrong-name", /another name|does not match/],
    ["self-signed", /self-signed/],
    ["unknown", /no trusted authority|unable to verify/],
    ["forged", /certificate/],
  ])("a server whose certificate is %s never sees the request", async (name, cause) => {
    const { result, requests, heard } = await playFrom(name);
    expect([result.error, requests, heard]).toEqual([
      { code: "unreachable", message: expect.stringMatching(cause) },
      [],
      0,
    ]);
  });

  test("a stop during the handshake works, and so does the next call", async () => {
    const silent = createTcpServer({ pauseOnConnect: true }).unref();
    await once(silent.listen(0, "127.0.0.1"), "listening");
    const url = `https://localhost:${silent.address().port}/`;
    const connected = once(silent, "connection");
    const { action_id } = await host.call("play_audio", { url, mode: "announce", wait: false });
    const [socket] = await connected;
    const closed = once(socket.resume(), "close");
    expect(await host.call("stop_audio")).toMatchObject({ status: "confirmed" });
    await closed;
    silent.close();
    expect(await host.call("get_action", { action_id })).toMatchObject({ status: "cancelled" });
    expect(await host.call("play_audio", { url })).toMatchObject({
      error: { code: "unreachable" },
    });
  });
});
