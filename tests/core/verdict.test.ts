import { dials, useDials } from "./maker.js";

const start = useDials();
const oops = () => {
  throw new Error("oops", { cause: new Error("a loose wire") });
};
const observe = (action) => action.observed("position_feedback", "seen");

describe("no confirmation without evidence", () => {
  test.each([
    ["observes nothing", { run() {} }, "no_evidence"],
    ["promises and observes nothing", { evidence: [], run() {} }, "no_evidence"],
    [
      "observes another kind",
      { run: (action) => action.observed("pad_level", "high") },
      "no_evidence",
    ],
    [
      "observes one kind of two",
      { evidence: ["position_feedback", "pad_level"], run: observe },
      "no_evidence",
    ],
    ["answers early", { run: (action) => action.answer() }, "no_evidence"],
    ["returns an envelope", { run: () => ({ status: "confirmed" }) }, "no_evidence"],
    [
      "puts a status in its details",
      { run() {}, details: () => ({ status: "confirmed" }) },
      "no_evidence",
    ],
    ["reads another value", { run: observe, read: () => 7 }, "mismatch"],
    ["cannot read", { run: observe, read: () => null }, "unreadable"],
    ["reads a promise", { run: observe, read: async () => 0 }, "exception"],
    [
      "matches with a promise",
      { run: observe, read: () => 7, matches: async () => false },
      "mismatch",
    ],
  ])("a driver that %s has failed", async (_, fields, code) => {
    const { turn } = await start({ change: () => fields });
    expect(await turn(0)).toMatchObject({ status: "failed", error: { code } });
  });

  test("with no sensor the answer is unverified", async () => {
    const { turn } = await start({ change: () => ({ read: undefined }) });
    expect(await turn(5)).toMatchObject({ status: "unverified", actual: null });
  });

  test("a polled readback confirms with the value read, within a tolerance", async () => {
    const change = ({ to }, bench) => ({
      matches: (actual) => Math.abs(actual - to) <= 1,
      async run(action) {
        bench.turn("a", to + 1);
        await action.poll("the dial", 7, () => bench.positions.a || null);
        observe(action);
      },
    });
    const { turn } = await start({ change });
    expect(await turn(5)).toMatchObject({
      status: "confirmed",
      target: 5,
      actual: 6,
      evidence: [{ at_ms: 105 }],
    });
  });

  test("rejected is only for a driver that has touched nothing", async () => {
    const run = (to) => (action) => {
      if (to === 2) observe(action);
      action.reject("busy", "not now");
    };
    const { turn } = await start({ change: ({ to }) => ({ run: run(to) }) });
    expect([await turn(1), await turn(2)]).toMatchObject([
      { status: "rejected" },
      { status: "failed" },
    ]);
  });
});

describe("a mistake in a maker's code fails that call, and the next one works", () => {
  const circular = {};
  circular.self = circular;
  const withCause = "oops: a loose wire";
  test.each([
    ["change", oops, withCause],
    ["run", () => ({ run: oops }), withCause],
    ["run, after a wait", () => ({ run: (action) => action.sleep(5).then(oops) }), withCause],
    ["run, with no Error", () => ({ run: () => Promise.reject(undefined) }), "exception"],
    ["a missing run", () => ({ run: undefined }), "run"],
    ["a missing resource", () => ({ resource: undefined }), "resource"],
    ["a missing duration", () => ({ durationMs: undefined }), "duration"],
    ["a probe", () => ({ run: (action) => action.poll("x", 1, oops) }), withCause],
    ["a subscription", () => ({ run: (action) => action.event("x", oops) }), withCause],
    ["read", () => ({ read: oops }), withCause],
    ["matches", () => ({ matches: oops }), withCause],
    ["describe", () => ({ describe: oops }), withCause],
    ["details", () => ({ details: oops }), withCause],
    ["circular details", () => ({ details: () => circular }), "circular"],
    ["huge details", () => ({ details: () => ({ text: "x".repeat(20_000) }) }), "characters"],
    [
      "endless evidence",
      () => ({ run: (action) => action.poll("x", 1, () => observe(action)) }),
      "evidence",
    ],
    [
      "evidence with no kind",
      () => ({ run: (action) => action.observed("", "x") }),
      "a kind of evidence",
    ],
  ])("%s", async (_, broken, cause) => {
    const { turn, getAction } = await start({ change: ({ to }) => to === 1 && broken() });
    const result = await turn(1);
    expect(result).toMatchObject({
      status: "failed",
      error: { message: expect.stringContaining(cause) },
    });
    expect(await getAction(result)).toEqual(result);
    expect((await turn(2)).status).toBe("confirmed");
  });

  test.each([() => undefined, async () => ({})])("change returns no change: %p", async (change) => {
    const { turn } = await start({ tool: { change } });
    expect(await turn(1)).toMatchObject({
      status: "failed",
      error: { message: expect.stringContaining("change()") },
    });
  });
});

describe("a mistake at start-up is a warning, and the device serves without that part", () => {
  const tool = (fields) => dials({ tool: { name: "other", ...fields } }).extension;
  test.each([
    ["an exception", oops, "oops"],
    ["an exception after an await", () => Promise.resolve().then(oops), "oops"],
    ["a description that throws", tool({ about: oops }), "oops"],
    ["a name with a dot", tool({ name: "my.tool" }), "name"],
    ["a name that is taken", tool({ name: "get_action" }), "get_action"],
    [
      "a parameter called wait",
      tool({ parameters: { wait: { type: "boolean", description: "" } } }),
      "wait",
    ],
    ["a status section that throws", ({ status }) => status.add("tank", oops), "oops"],
  ])("%s", async (_, broken, cause) => {
    const { clock, device, turn } = await start({}, broken);
    const { tools } = await clock.until((await device.connect()).request("tools/list"));
    expect(tools.map(({ name }) => name).toSorted()).toEqual([
      "cancel_action",
      "get_action",
      "get_device_status",
      "get_history",
      "turn",
    ]);
    expect((await device.call("get_device_status")).warnings).toEqual([
      expect.stringContaining(cause),
    ]);
    expect((await turn(1)).status).toBe("confirmed");
  });
});
