/**
 * Compares what the device said with what the board did. It is given requests, replies and the
 * physical record, and imports nothing of the firmware: its figures come from the board's profile,
 * the models and the manual.
 */
import { KINDS } from "../kinds.js";
import { actionsOf, isStop, sharesAction } from "./claims.js";
import { judgeDeadline, judgeEndings, judgeOrder, judgeWaiting } from "./conduct.js";
import { judgeRefusal } from "./refusals.js";
import { judgeStops } from "./stops.js";

const RULES = [
  judgeEndings,
  judgeOrder,
  judgeWaiting,
  judgeStops,
  ...KINDS.flatMap((kind) => kind.rules ?? []),
];

export class Judge {
  /** `{ rule, message, span }` */
  findings = [];
  /**
   * The calls whose claim was true at its evidence and no longer at the reply, by what came
   * between.
   */
  overtaken = { fault: new Set(), action: new Set() };
  profile;
  record;
  requests;
  /** The whole journal, as the device gave it at the end. */
  entries;
  calls;
  /** The stops that share the action of an earlier call. They are not in `calls`. */
  sharers;

  constructor(episode) {
    const calls = actionsOf(episode);
    const sharers = calls.filter((call) => isStop(call) && sharesAction(call, calls));
    Object.assign(this, episode, {
      sharers,
      calls: calls.filter((call) => !sharers.includes(call)),
    });
    for (const claim of this.calls.flatMap((call) => call.claims)) this.#judgeClaim(claim);
    for (const call of this.requests.filter(({ tool }) => tool === "get_device_status")) {
      const [{ atMs, body } = {}] = call.replies;
      if (!body?.board) continue;
      const claim = { call, answered: [atMs, atMs], evidence: [] };
      for (const kind of KINDS) kind.judgeStatus?.(this, claim, body);
    }
    for (const rule of RULES) rule(this);
    this.findings.sort((one, other) => one.span[1] - other.span[1]);
  }

  /** Notes a breach of `rule`, by a claim or at a time, unless `holds`. */
  require(holds, rule, subject, message) {
    if (holds) return;
    const { call, answered } = subject;
    const span = call ? [call.sentMs, answered[1]] : [subject, subject];
    this.findings.push({ rule, span, message: call ? `${nameOf(call)}: ${message}` : message });
  }

  /** The span of a claim's first or, with -1, last evidence of that kind. */
  evidenceSpan(claim, kind, index = 0) {
    return claim.evidence.filter((piece) => piece.kind === kind).at(index)?.span;
  }

  /** The first call after this one that passes `test`. */
  callAfter(call, test) {
    return this.calls.find((other) => other.sentMs > call.sentMs && test(other));
  }

  /** When the firmware that runs at that time is next cut off. */
  restartAfter(ms) {
    return this.record.booting.changes([ms, Infinity]).find(({ value }) => value)?.atMs ?? Infinity;
  }

  #judgeClaim(claim) {
    const { call, status, error } = claim;
    if (call.bad)
      return this.require(status === "rejected", "untouched", claim, "bad arguments were taken");
    judgeRefusal(this, claim);
    if (status === "rejected") return;
    judgeDeadline(this, claim);
    const kinds = call.kind.evidenceKinds(call, this.profile);
    const hasSensor = call.kind.hasSensor(call, this.profile, claim);
    if (!hasSensor)
      this.require(claim.actual === null, "actual", claim, "there is no sensor to read it from");
    if (!error) {
      const missing = kinds.find((kind) => !this.evidenceSpan(claim, kind));
      this.require(
        status === (hasSensor ? "confirmed" : "unverified"),
        "evidence",
        claim,
        `it cannot be ${status}`,
      );
      if (missing) return this.require(false, "evidence", claim, `${status} without ${missing}`);
    }
    call.kind.judgeClaim(this, claim);
  }
}

function nameOf({ tool, args, sentMs }) {
  return `${tool} ${JSON.stringify(args)} of ${sentMs.toFixed(2)} ms`;
}
