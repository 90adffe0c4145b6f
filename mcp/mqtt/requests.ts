import { hexOf } from "../../drivers/core/hex.js";
import { ROOM_FOR_OTHERS } from "../../drivers/core/limits.js";
import { removeFrom } from "../../drivers/core/remove-from.js";
import type { Grant } from "../../drivers/core/rights.js";
import { notificationText } from "../protocol/json-rpc.js";
import type { Board } from "./board.js";
import { MAX_PEERS, PEER } from "./limits.js";
import { Peer } from "./peer.js";
import { noteStale } from "./refusals.js";
import type { Replies } from "./replies.js";
import {
  FRESH_FOR_MS,
  hashInTopic,
  isName,
  MAX_AHEAD_MS,
  NO_LINK,
  NOTICE_METHOD,
  TOKEN_CALLER,
  topicOf,
  type Notice,
} from "./topics.js";

const LINK_ID_BYTES = 6;
const MAX_TIME_CHARS = 20;

/**
 * Hands requests to the server, unless they are old or copies. The topic of each names this
 * connection, and the time at which it was sent by this board's own clock.
 */
export class Requests {
  private readonly link: string;
  /** The one that has been quiet longest is first. */
  private readonly peers: Peer[] = [];
  /** The latest time of any client that is not remembered. A new one must name a later time. */
  private forgottenMs = -Infinity;

  constructor(
    private readonly board: Board,
    private readonly name: string,
    private readonly replies: Replies,
  ) {
    this.link = hexOf(board.randomBytes(LINK_ID_BYTES));
  }

  /** `levels` are those of the topic after `request`. */
  receive(levels: readonly string[], payload: Uint8Array | undefined, isRetained: boolean): void {
    const [caller, client, link, time] = levels;
    if (levels.length !== 4 || !isName(client) || time.length > MAX_TIME_CHARS) return;
    if (!isName(caller.startsWith(TOKEN_CALLER) ? caller.slice(TOKEN_CALLER.length) : caller))
      return;
    const topic = topicOf(this.name, `reply/${caller}/${client}`);
    const peer = this.peers.find(({ replyTopic }) => replyTopic === topic);
    const sentMs = Number(time);
    const isForThisLink = link === this.link && !isRetained;
    // A copy gets no notice, which would say of the original that it was not run.
    if (peer && isForThisLink && sentMs <= peer.sentMs) return;
    const { journal } = this.board.context;
    const ageMs = journal.uptimeMs - sentMs;
    const isNew = peer !== undefined || sentMs > this.forgottenMs;
    const isFresh = isForThisLink && isNew && ageMs <= FRESH_FOR_MS && ageMs >= -MAX_AHEAD_MS;
    if (!isFresh && link !== NO_LINK) noteStale(journal, isRetained, this.grantOf(caller)?.name);
    const reason = isFresh ? this.serve(peer, topic, caller, sentMs, payload) : "stale";
    if (!reason) return;
    if (isFresh && !peer) this.forgottenMs = Math.max(this.forgottenMs, sentMs);
    const notice: Notice = {
      reason,
      sent_ms: sentMs,
      link: this.link,
      now_ms: journal.uptimeMs,
      waiting: peer ? this.board.server.idsInFlight(peer.client).filter(isNumber) : [],
      sending: this.replies.isSendingTo(topic),
    };
    this.replies.send(topic, notificationText(NOTICE_METHOD, notice));
  }

  /** Ends what the holders of revoked tokens only wait for. Their actions are cancelled already. */
  forgetRevoked(): void {
    const { list } = this.board.tokens;
    for (const peer of this.peers.filter(({ client }) => client.grant.hash))
      if (!list.includes(peer.client.grant)) this.forget(peer);
  }

  close(): void {
    while (this.peers.length > 0) this.forget(this.peers[0]);
  }

  /** Returns why it was not served, or not to its end. */
  private serve(
    known: Peer | undefined,
    topic: string,
    caller: string,
    sentMs: number,
    payload: Uint8Array | undefined,
  ): Notice["reason"] | undefined {
    const { server, memory } = this.board;
    if (known) known.sentMs = sentMs;
    if (!payload) return "too_large";
    const grant = known?.client.grant ?? this.grantOf(caller);
    if (!grant) return "unknown_token";
    const hasPlace = known !== undefined || this.makeRoom();
    if (!hasPlace && !server.isOnTheWayToAStop(payload)) return "busy";
    const peer = known ?? new Peer(this.replies, topic, grant);
    peer.sentMs = sentMs;
    if (known) removeFrom(this.peers, known);
    else if (this.peers.length > 0) memory.take(PEER);
    this.peers.push(peer);
    server.receive(payload, peer);
    // Its stop goes on. The client finds that its call is not among those waiting, and asks again.
    if (!hasPlace) this.forget(peer);
    return undefined;
  }

  private makeRoom(): boolean {
    const { peers } = this;
    if (peers.length === 0) return true;
    if (peers.length < MAX_PEERS && this.board.memory.fits(PEER, 0, ROOM_FOR_OTHERS)) return true;
    const idle = peers.find(({ client }) => client.callCount === 0);
    if (idle) this.forget(idle);
    return idle !== undefined;
  }

  private forget(peer: Peer): void {
    const { server, memory } = this.board;
    removeFrom(this.peers, peer);
    if (this.peers.length > 0) memory.give(PEER);
    this.forgottenMs = Math.max(this.forgottenMs, peer.sentMs);
    server.forget(peer.client);
    server.abandon(peer);
  }

  /** The broker decides who may publish as which caller. No token's name has an @. */
  private grantOf(caller: string): Grant | undefined {
    if (!caller.startsWith(TOKEN_CALLER)) return { name: `${caller}@mqtt`, role: "control" };
    const wanted = caller.slice(TOKEN_CALLER.length);
    return this.board.tokens.list.find(({ hash }) => hashInTopic(hash!) === wanted);
  }
}

function isNumber(id: string | number): id is number {
  return typeof id === "number";
}
