import type { Actions } from "../../drivers/core/actions.js";
import { hasPart, type Grant } from "../../drivers/core/rights.js";
import type { Ticket } from "../../drivers/core/ticket.js";
import { withoutUrlSecrets } from "../../drivers/journal/entries.js";
import type { Resource } from "../protocol/resources.js";

/** Less than a status may take, so the heap that is kept for one serves for this too. */
const MAX_LIST_CHARS = 3000;

/** Getters, because in XS each field of an instance takes a slot of the heap. */
export class RunningActions implements Resource {
  constructor(private readonly actions: Actions) {}

  get uri(): string {
    return "readback://actions";
  }

  get name(): string {
    return "actions";
  }

  get title(): string {
    return "Running actions";
  }

  get description(): string {
    return "The actions that wait or run now, from every client. It has no subscription.";
  }

  get mimeType(): string {
    return "application/json";
  }

  read(grant: Grant): string {
    const { journal, live } = this.actions;
    let list = "";
    let omittedCount = 0;
    for (const ticket of live) {
      const entry = this.entryOf(ticket, grant);
      if (entry === undefined) continue;
      if (list.length + entry.length > MAX_LIST_CHARS) omittedCount++;
      else list += list ? `,${entry}` : entry;
    }
    const serial = journal.rings?.nextSerial ?? 0;
    return `{"boot":"${journal.bootId}","journal_serial":${serial},"omitted":${omittedCount},"actions":[${list}]}`;
  }

  private entryOf(ticket: Ticket, grant: Grant): string | undefined {
    if (ticket.unrecorded) return undefined;
    const { outcome, part } = this.actions.lookUp(ticket.id);
    if (!hasPart(grant, part)) return undefined;
    const entry = {
      ...outcome.envelope,
      tool: ticket.tool,
      name: part,
      caller: ticket.grant?.name ?? "device",
      stage: ticket.running ? "running" : "waiting",
      state: outcome.state,
    };
    return withoutUrlSecrets(JSON.stringify(entry));
  }
}
