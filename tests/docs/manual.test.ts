import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import { STATUSES } from "../../drivers/core/outcome.js";
import { loadProfile } from "../../hosts/node/load-profile.js";
import { packageRoot } from "../../hosts/node/package-root.js";
import { startVirtualDevice } from "../../hosts/node/testing.js";
import { allFaults } from "../../hosts/virtual-board/models.js";
import { VERSION } from "../../main.js";
import { spawnSync } from "../support/blocking.js";
import { describeWith } from "../support/needs.js";
import { READBACK, startTarget } from "../support/target.js";
import { commandReference, COMMANDS } from "./command-reference.js";
import { profileReference } from "./profile-reference.js";
import { toolReference } from "./tool-reference.js";

const read = (path) => readFileSync(join(packageRoot, path), "utf8");
const found = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const unpadded = (text) =>
  text.replaceAll(/ +/g, " ").replaceAll(/-{3,}/g, "-").replaceAll("\\", "").trim();
const PAGES = [
  "README.md",
  ...["guides", "reference", "internals"].flatMap((folder) =>
    readdirSync(join(packageRoot, "docs", folder)).map((name) => `docs/${folder}/${name}`),
  ),
];
const PACKAGE = JSON.parse(read("package.json"));
const GARDEN = "docs/examples/garden.json";

test.each([
  ["docs/reference/tools.md", toolReference],
  ["docs/reference/profile.md", profileReference],
  ["docs/reference/command-line.md", commandReference],
])("%s is up to date (UPDATE_DOCS=1 rewrites it)", async (page, generate) => {
  const [prose] = /^[^]*?-->\n/.exec(read(page));
  const generated = await generate();
  if (process.env.UPDATE_DOCS) writeFileSync(join(packageRoot, page), `${prose}\n${generated}\n`);
  expect(unpadded(read(page).slice(prose.length))).toBe(unpadded(generated));
});

test.each([
  ["docs/reference/answers.md", STATUSES],
  ["docs/reference/virtual-board.md", Object.keys(allFaults())],
])("%s leaves none out", (page, words) => {
  expect(words.filter((word) => !read(page).includes(`\`${word}\``))).toEqual([]);
});

test("the firmware's version is the package's", () => {
  expect(VERSION).toBe(PACKAGE.version);
});

test("the README links every page", () => {
  expect(found(read("README.md"), /\((docs\/[\w/-]+\.md)/g)).toEqual(
    expect.arrayContaining(PAGES.slice(1)),
  );
});

test("the README's profile is the example, and gives the answers that it shows", async () => {
  const readme = read("README.md");
  expect(readme).toContain(read(GARDEN));
  const { call, board } = await startVirtualDevice({ board: join(packageRoot, GARDEN) });
  const pump = async (on) => (await call("set_relay", { name: "pump", on })).message;
  const [confirmed, failed] = found(readme, /^((?:Confirmed|Failed).*) …$/gm);
  expect(await pump(true)).toContain(confirmed);
  await pump(false);
  board.faults.start("load_dead");
  expect(await pump(true)).toContain(failed);
});

test.each(["docs/guides/first-board.md", "docs/guides/agents.md"])(
  "%s has a valid profile",
  (page) => {
    const [text] = found(read(page), /```jsonc?\n([^`]+)/g);
    expect(Object.keys(loadProfile(parse(text)).relays)).toHaveLength(2);
  },
);

describe.each(PAGES)("%s", (page) => {
  test("has no broken link", () => {
    const broken = found(read(page), /\]\((?!https?:)([^)]+)\)/g).filter((link) => {
      const [file, anchor] = link.split("#");
      const path = file ? join(dirname(page), file) : page;
      if (!existsSync(join(packageRoot, path))) return true;
      const anchorOf = (heading) =>
        heading
          .toLowerCase()
          .replaceAll(/[^\w -]/g, "")
          .replaceAll(" ", "-");
      return (
        anchor &&
        !found(read(path), /^#+ (.*)/gm)
          .map(anchorOf)
          .includes(anchor)
      );
    });
    expect(broken).toEqual([]);
  });

  test("names only scripts, commands and flags that exist", () => {
    const text = read(page);
    expect(Object.keys(PACKAGE.scripts)).toEqual(
      expect.arrayContaining(found(text, /npm run (?:-s )?([\w:]+)/g)),
    );
    const wrong = found(text, /(?:npx |\$ |`|^)(readback [a-z]+\b[^`#\n]*)/gm).filter((line) => {
      const command = [...COMMANDS].find(([name]) => `${line} `.startsWith(`${name} `))?.[1];
      const flags = command?.options.map(({ long }) => long);
      return !flags || found(line, / (--[\w-]+)/g).some((flag) => !flags.includes(flag));
    });
    expect(wrong).toEqual([]);
  });
});

describeWith("curl")("with curl", () => {
  test("the first run's calls do what their comments say", async () => {
    const target = await startTarget({ board: join(packageRoot, GARDEN) });
    try {
      const guide = read("docs/guides/first-run.md");
      const runs = found(guide, /^((?:npx readback (?:call|history)|curl) .*)/gm).map((line) => {
        const command = line
          .replace("npx readback", READBACK.map((word) => JSON.stringify(word)).join(" "))
          .replace("localhost:8080", target.http)
          .replace("http://127.0.0.1:8081", target.bench);
        return spawnSync(command, [], { shell: true, encoding: "utf8" });
      });
      expect(runs).toMatchObject([
        { status: 0, stdout: expect.stringContaining("set_relay") },
        { status: 0, stdout: expect.stringMatching(/^Confirmed.*pump is on/) },
        { status: 0, stdout: expect.stringMatching(/^Confirmed.*pump is off/) },
        { status: 0 },
        { status: 1, stdout: expect.stringMatching(/^Failed.*pump is off/) },
        { status: 0 },
        { status: 0, stdout: expect.stringContaining("not_followed") },
      ]);
    } finally {
      await target.stop();
    }
  });
});
