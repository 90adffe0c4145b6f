const shared = {
  roots: ["<rootDir>/tests"],
  transform: {
    "\\.[jt]s$": ["@swc/jest", { jsc: { target: "es2022" }, module: { type: "commonjs" } }],
  },
  // Imports end in .js so that one tree serves mcconfig, Node and jest.
  moduleNameMapper: { "^(\\.{1,2}/.*)\\.js$": ["$1.js", "$1.ts"] },
};

const BROWSER = "**/*.browser.test.ts";
/** These start many processes, wait on real time, encode much audio or model whole days. */
const LONG = [
  "change/{commands,notices,usb}",
  "chip/flash",
  "cli/*",
  "e2e/{at-most-once,house,limits,motion,restart}",
  "fleet/{hub-ways,e2e/*}",
  "hosts/connecting",
  "provisioning/pseudo-terminal",
  "relay/budget",
  "stream/{flac,formats}",
  "torture/torture",
].map((name) => `**/tests/${name}.test.ts`);

const suites = {
  quick: ["**/*.test.ts", ...[BROWSER, ...LONG].map((pattern) => `!${pattern}`)],
  long: LONG,
  browser: [BROWSER],
  package: ["**/*.check.ts"],
};

export default {
  projects: Object.entries(suites).map(([displayName, testMatch]) => ({
    ...shared,
    displayName,
    testMatch,
  })),
  testTimeout: 60_000,
};
