/** The rules on retries and the journal. They hold for every kind of part. */
import { isDeepStrictEqual } from "node:util";
import { History } from "../../torture/history.js";
import { stretchesOf } from "../../torture/house.js";
import { goesOn, isStop } from "../../torture/judge/claims.js";
import { lie } from "../../torture/lie.js";

/** The manual's: the longest that an entry waits in memory, and for a failed write to be tried again. */
const STORED_WITHIN_MS = 251;
const RETRIED_WITHIN_MS = 2001;
/** These refusals come before a call is taken, and leave its id unused. */
const NOT_TAKEN = ["queue_full", "rate_limit", "too_many_calls", "storage_error"];

export const journal = {
  watch(record) {
    record.flashCuts = new History(0);
  },
  trace: (record, add) => add(record.flashCuts, () => "the power is cut during a write"),
  rules: [judgeRetries, judgeEntries, judgeUnsafeMoves],
  // prettier-ignore
  lies: [
    lie("a retry acts again", "twice", "../mcp/tools/acting-tool.ts", "if (earlier) return requests.answer(earlier, this.name, call, waits);", ""),
    lie("ids are forgotten at a restart", "twice", "../mcp/tools/requests.ts", "${grant.name}", "${this.actions.journal.bootId}"),
    lie("a pulse is not recorded first", "journal", "relay/switching.ts", "action.record();", ""),
    lie("an interrupted action gets no entry", "journal", "../main.ts", "actions.history.endInterrupted();", ""),
    lie("a torn record is written over", "journal", "journal/native/records.c", "if (ring.flash[at] != ERASED) return next_block;", "if (ring.flash[at] != ERASED) return next_block - RB_BLOCK_BYTES;"),
    lie("the journal says confirmed", "journal", "journal/entries.ts", "envelope.status, envelope.target,", `envelope.status === "unverified" ? "confirmed" : envelope.status, envelope.target,`),
  ],
};

const hasMoved = ({ claims }) => claims.some(({ evidence }) => evidence.length > 0);

/** What the manual calls unsafe to repeat, as far as these boards have it. */
function isUnsafe(call) {
  const { tool, args } = call;
  if (isStop(call)) return false;
  return (
    tool === "set_cover" ||
    (tool === "set_relay" && (args.name === "strike" || Boolean(args.for_ms)))
  );
}

/** Whether a restart or a failing flash can have cost what the device knew in this span. */
function mayBeLost({ record }, [fromMs, toMs]) {
  const span = [fromMs - RETRIED_WITHIN_MS, toMs + STORED_WITHIN_MS];
  return (
    record.faultDuring(["storage_fail"], span) !== undefined ||
    record.booting.during([fromMs, span[1]]).includes(true)
  );
}

function judgeRetries(judge) {
  for (const copy of judge.requests.filter(({ copyOf, replies }) => copyOf && replies[0]?.body)) {
    const [{ atMs, body }] = copy.replies;
    const subject = { call: copy, answered: [atMs, atMs] };
    const first = copy.copyOf;
    if (body.replayed) judgeReplay(judge, subject, first, body);
    else if (!NOT_TAKEN.includes(body.error?.code) && !judge.sharers.includes(first)) {
      const { end } = first;
      const wasNotKept =
        end?.status === "rejected" ||
        (isStop(first) && (end?.error || !end)) ||
        mayBeLost(judge, [first.sentMs, Math.min(end?.answered[1] ?? Infinity, atMs)]);
      judge.require(wasNotKept, "twice", subject, "its first copy was taken, and it acts again");
      const mayRepeat =
        !isUnsafe(first) ||
        !first.claims.some(({ evidence }) => evidence.some(({ kind }) => kind === "pad_level")) ||
        first.claims.some(({ message }) => message.includes("was not moved"));
      judge.require(mayRepeat, "twice", subject, "its first copy has moved something");
    }
  }
}

function judgeReplay(judge, subject, first, { replayed: _replayed, message: _message, ...body }) {
  const told = first.claims.map(({ body: { message: _own, ...rest } }) => rest);
  if (told.length > 0)
    judge.require(
      body.action_id === told[0].action_id,
      "twice",
      subject,
      "it names another action",
    );
  if (body.status === "accepted" || !first.end || goesOn(body)) return;
  const isUnknown = ["interrupted", "expired"].includes(body.error?.code);
  judge.require(
    told.some((each) => isDeepStrictEqual(each, body)) ||
      (isUnknown && mayBeLost(judge, first.end.answered)),
    "twice",
    subject,
    "it was given another outcome than its first copy",
  );
}

function judgeEntries(judge) {
  const { entries } = judge;
  const keyOf = (entry) => JSON.stringify(entry);
  const all = new Set(entries.map(keyOf));
  for (const { tool, replies } of judge.requests) {
    const shown = (tool === "get_history" && replies[0]?.body?.entries) || [];
    // Refusals have a small ring of their own.
    for (const entry of shown.filter(({ status }) => status !== "rejected"))
      judge.require(
        all.has(keyOf(entry)),
        "journal",
        replies[0].atMs,
        `a stored entry is gone: ${keyOf(entry)}`,
      );
  }
  for (const call of judge.calls.filter(({ end }) => end && end.status !== "rejected")) {
    const { end } = call;
    const own = entries.filter(({ action_id }) => action_id === end.action_id);
    const { message: _message, ...said } = end.body;
    const agrees = (entry) =>
      entry.tool === call.tool &&
      Object.keys(said).every((key) => isDeepStrictEqual(entry[key], said[key]));
    const isMissing = own.length === 0 || own[0].error?.code === "interrupted";
    const holds = own.length <= 1 && (isMissing ? mayBeLost(judge, end.answered) : agrees(own[0]));
    judge.require(holds, "journal", end, `the journal has ${JSON.stringify(own)}`);
    if (
      isUnsafe(call) &&
      call.tool === "set_relay" &&
      hasMoved(call) &&
      judge.record.booting.changes([end.answered[1], Infinity]).length > 0
    )
      judge.require(own.length === 1, "journal", end, "it moved something, and has no entry");
  }
}

/** Every pulse on the pin has an entry of its own, whether or not anybody heard of it. */
function judgeUnsafeMoves(judge) {
  const { record, entries } = judge;
  const coil = record.relays.strike?.coil;
  if (!coil || record.faults.pad_stuck || judge.profile.relays.strike.expander) return;
  const lastStartMs = record.booting.entries.at(-1).atMs;
  // In the last run, an entry that a failing flash cost is made up for only by the next start.
  const untilMs = record.faults.storage_fail ? lastStartMs : Infinity;
  const pulses = stretchesOf(coil, Infinity).filter(([fromMs]) => fromMs < untilMs);
  const ons = entries.filter(
    ({ name, target, status }) => name === "strike" && target && status !== "rejected",
  );
  const sure = ons.filter(({ evidence }) => evidence.length > 0);
  judge.require(
    ons.length >= pulses.length,
    "journal",
    record.board.nowMs,
    `strike gave ${pulses.length} pulses, and has ${ons.length} entries`,
  );
  judge.require(
    sure.length <= stretchesOf(coil, Infinity).length,
    "journal",
    record.board.nowMs,
    "the journal has pulses that the pin never gave",
  );
}
