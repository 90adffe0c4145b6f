import fc from "fast-check";
import { hostConfig, shellLine } from "../../hosts/shared/host-config.js";
import { execFileSync } from "../support/blocking.js";
import { run } from "./command.js";

const url = "http://readback.local/mcp";
const token = `a'b"c $HOME \`id\` \\ !x;&`;
const headers = { Authorization: `Bearer ${token}` };

/** The words that a real shell makes of a line. */
function wordsOf(line) {
  return execFileSync("sh", ["-c", `printf '%s\\0' ${line}`], { encoding: "utf8" })
    .split("\0")
    .slice(0, -1);
}

test("a shell reads any words back unchanged", () => {
  const words = fc.sample(fc.oneof(fc.string(), fc.string({ unit: "grapheme" })), {
    seed: 1,
    numRuns: 1000,
  });
  expect(wordsOf(shellLine(["~", "*", "a\nb", ...words]))).toEqual(["~", "*", "a\nb", ...words]);
});

test("Claude Code gets one command, with the header last", () => {
  const add = ["claude", "mcp", "add", "--transport", "http", "readback", url];
  expect(wordsOf(hostConfig("claude-code", { url }).text)).toEqual(add);
  const { text } = hostConfig("claude-code", { url, token });
  expect(wordsOf(text)).toEqual([...add, "--header", `Authorization: Bearer ${token}`]);
});

test.each([
  ["cursor", { mcpServers: { readback: { url, headers } } }],
  ["vscode", { servers: { readback: { type: "http", url, headers } } }],
  ["opencode", { mcp: { readback: { type: "remote", url, headers, oauth: false } } }],
  ["xiaozhi", { mcpServers: { readback: { transport: "streamable-http", url, headers } } }],
  [
    "claude-desktop",
    {
      mcpServers: {
        readback: { command: "readback", args: ["bridge", url], env: { READBACK_TOKEN: token } },
      },
    },
  ],
])("%s gets JSON in its own shape", (host, settings) => {
  expect(JSON.parse(hostConfig(host, { url, token }).text)).toEqual(settings);
});

test("Codex gets a TOML table", () => {
  const table = `[mcp_servers.kitchen]\nurl = "${url}"`;
  expect(hostConfig("codex", { url, name: "kitchen" }).text).toBe(table);
  expect(hostConfig("codex", { url, name: "kitchen", token: 'a"b\\c' }).text).toBe(
    String.raw`${table}
http_headers = { Authorization = "Bearer a\"b\\c" }`,
  );
});

test("Gemini CLI gets JSON in its own shape", () => {
  expect(JSON.parse(hostConfig("gemini-cli", { url, token: "a b" }).text)).toEqual({
    mcpServers: { readback: { httpUrl: url, headers: { Authorization: "Bearer a b" } } },
  });
});

test("Home Assistant gets the token in the URL", () => {
  expect(new URL(hostConfig("home-assistant", { url, token }).text).searchParams.get("token")).toBe(
    token,
  );
});

test.each([
  ["vscode", "servers", "${env:HOME}"],
  ["gemini-cli", "mcpServers", "a$HOME"],
  ["opencode", "mcp", "{env:HOME}"],
  ["opencode", "mcp", "{file:notes}"],
])("a token that %s would expand travels percent-encoded", (host, key, expandable) => {
  const { text } = hostConfig(host, { url, token: expandable });
  expect(text).not.toContain(expandable);
  const server = JSON.parse(text)[key].readback;
  expect(new URL(server.url ?? server.httpUrl).searchParams.get("token")).toBe(expandable);
});

test("the command prints only the settings on standard output", async () => {
  const args = ["config", "cursor", "ws://readback.local", "--name", "kitchen"];
  const { code, stdout, stderr } = await run(args, { env: { READBACK_TOKEN: `${token}\n` } });
  expect(JSON.parse(stdout)).toEqual({ mcpServers: { kitchen: { url, headers } } });
  expect(stderr).toContain("~/.cursor/mcp.json");
  expect(code).toBe(0);
});

test("an unknown host is answered with the known ones", async () => {
  expect(await run(["config", "emacs", url])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("claude-code"),
  });
});
