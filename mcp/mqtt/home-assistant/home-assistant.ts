import { orNull } from "../../../drivers/core/errors.js";
import type { Grant } from "../../../drivers/core/rights.js";
import { Client, type Exchange } from "../../protocol/exchange.js";
import type { Board } from "../board.js";
import type { Connection } from "../connection.js";
import { noteStale } from "../refusals.js";
import { ROOT, topicOf } from "../topics.js";
import { configOf, configTopic } from "./discovery.js";
import { Echo } from "./echo.js";
import { ENTITY_KINDS, type EntityKind, type PartStatus } from "./entities.js";

const CALLER: Grant = Object.freeze({ name: "home-assistant@mqtt", role: "control" });
const MAX_PAYLOAD_BYTES = 16;

/**
 * The board's parts as Home Assistant's entities. Its commands are tool calls like any other, whose
 * outcomes it sees as states.
 */
export class HomeAssistant implements Exchange {
  readonly client = new Client(CALLER, true);
  revision: string | undefined;
  private readonly echo: Echo;
  /** Every state as it was last published, in one text, which takes the least heap. */
  private published = "";

  constructor(
    private readonly board: Board,
    private readonly name: string,
    private readonly prefix: string,
    private readonly connection: Connection,
  ) {
    this.echo = new Echo(board.context.clock, connection);
  }

  get filters(): string[] {
    return [topicOf(this.name, "set/+/+"), topicOf(this.name, "echo")];
  }

  /** What an earlier profile has left there is removed. */
  get passingFilters(): string[] {
    return [`${this.prefix}/+/${this.name}/+/config`];
  }

  get wantsProgress(): boolean {
    return false;
  }

  tick(): void {
    this.echo.sendIfDue(topicOf(this.name, "echo"));
  }

  /** Publishes one entity's discovery message. False past the last. */
  announce(index: number): boolean {
    for (const kind of ENTITY_KINDS) {
      const names = kind.names(this.board.context);
      if (index < names.length) {
        const config = configOf(this.board, this.name, kind, names[index]);
        this.connection.publish(this.configTopic(kind, names[index]), config, true);
        return true;
      }
      index -= names.length;
    }
    return false;
  }

  /** Those that have changed. */
  publishStates(): void {
    const { context } = this.board;
    const before = this.published.split(" ");
    const now: string[] = [];
    for (const kind of ENTITY_KINDS) {
      const section = kind.section && orNull(() => context.status.get(kind.section!));
      for (const name of kind.states ? kind.names(context) : []) {
        const status = (section as Record<string, PartStatus> | undefined)?.[name] ?? {};
        kind.states!(status, name, context).forEach((state, index) => {
          const leaf = `state/${kind.id}/${name}${index > 0 ? "/brightness" : ""}`;
          if (state !== before[now.length])
            this.connection.publish(topicOf(this.name, leaf), state, true);
          now.push(state);
        });
      }
    }
    this.published = now.join(" ");
  }

  /** True if the states should be published. */
  receive(topic: string, payload: Uint8Array | undefined, isRetained: boolean): boolean {
    const [root, , leaf, id, name] = topic.split("/", 5);
    if (root !== ROOT) {
      if (isRetained && !this.hasConfigAt(topic)) this.connection.publish(topic, "", true);
      return false;
    }
    if (!payload?.length || payload.length > MAX_PAYLOAD_BYTES) return false;
    const text = String.fromCharCode(...payload);
    if (leaf === "echo" && !isRetained) this.echo.receive(text);
    const kind = leaf === "set" ? ENTITY_KINDS.find((each) => each.id === id) : undefined;
    if (!kind?.call || !kind.names(this.board.context).includes(name)) return false;
    if (!isRetained && this.echo.isPrompt) this.call(...kind.call(text, name));
    else noteStale(this.board.context.journal, isRetained, CALLER.name);
    // An assumed state has changed in Home Assistant already, even if nothing has here.
    this.published = "";
    return true;
  }

  notify(): boolean {
    return true;
  }

  sendEarly(): void {}

  finish(): void {}

  private call(name: string, args: object): void {
    const params = { name, arguments: { ...args, wait: false } };
    const request = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params });
    this.board.server.receive(new TextEncoder().encode(request), this);
  }

  /** Also true for what is not ours, such as another maker's device with this board's name. */
  private hasConfigAt(topic: string): boolean {
    const [, component, , objectId = ""] = topic.split("/", 4);
    const kind = ENTITY_KINDS.find(
      (each) => each.component === component && objectId.startsWith(`${each.id}_`),
    );
    const names = kind?.names(this.board.context);
    return names?.some((name) => this.configTopic(kind!, name) === topic) ?? true;
  }

  private configTopic(kind: EntityKind, name: string): string {
    return configTopic(this.prefix, this.name, kind, name);
  }
}
