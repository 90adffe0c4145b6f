import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execFileSync, spawnSync } from "../support/blocking.js";
import { describeWithSanitizers } from "../support/needs.js";

const sourceFolder = join(__dirname, "../../hosts/xs/socket");
const onLinux =
  process.platform === "linux" ? describeWithSanitizers("address,undefined") : describe.skip;

onLinux("the sockets of the chip and the simulator, on loopback", () => {
  let folder;

  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), "readback-sockets-"));
    const sources = ["read_ahead", "serve", "socket", "watcher"].map((part) =>
      join(sourceFolder, `net_${part}.c`),
    );
    const flags = [
      "-Wall",
      "-Wextra",
      "-Werror",
      "-g",
      "-fsanitize=address,undefined",
      "-fno-sanitize-recover=all",
    ];
    const scenarios = join(__dirname, "sockets/scenarios.c");
    execFileSync("cc", [
      ...flags,
      "-pthread",
      `-I${sourceFolder}`,
      ...sources,
      scenarios,
      "-o",
      join(folder, "scenarios"),
    ]);
  });

  afterAll(() => rmSync(folder, { recursive: true }));

  test.each([
    ["bytes are announced once, and later ones again", "announces_once"],
    ["sixteen refusals beside 25 held connections all arrive, with no reset", "refusals_arrive"],
    ["a connection beyond the limit waits in the backlog until there is room", "backlog_waits"],
    ["a close or a reset is noticed behind unread bytes", "close_behind_unread"],
    ["a last message that is being read outlives its sender", "last_message_is_read"],
    ["a short write is followed by an event once there is room", "write_waits_for_room"],
    [
      "a download keeps its bytes for a slow reader, and tells a reset from a close",
      "downloads_end",
    ],
    [
      "a download fills its buffer while nobody reads, and loses and reorders nothing",
      "downloads_read_ahead",
    ],
    ["when memory is short, the connection with the most unread bytes goes first", "hoarder_goes"],
    [
      "a closed listener frees its port at once, and leaves its connections open",
      "listener_closes",
    ],
  ])("%s", (_fact, scenario) => {
    const { status, stderr } = spawnSync(join(folder, "scenarios"), [scenario], {
      encoding: "utf8",
    });
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  });
});
