import type { Attachment, Recipient } from "../../drivers/core/change.js";
import type { Outcome } from "../../drivers/core/outcome.js";
import { Sequence, type Piece, type Pieces } from "../protocol/pieces.js";
import type { ToolCall } from "../protocol/tool.js";
import { CONTENT_START, writtenResult } from "./envelope.js";
import { Requester } from "./waiting-call.js";

/**
 * A call whose answer has an attachment. Sent early, that comes before the outcome, which may then
 * say that it is cut short.
 */
export class AttachmentRequester extends Requester implements Recipient, Pieces<Piece> {
  readonly #attachment: Attachment;
  #isEarly = false;
  /** The rest of an early answer: null until the action has ended. */
  #rest: string | null | undefined = null;

  constructor(call: ToolCall, attachment: Attachment) {
    super(call);
    this.#attachment = attachment;
    attachment.recipient = this;
  }

  /** A task's result is made again from the journal, which has no attachments. */
  override get taskId(): undefined {
    return undefined;
  }

  private get opening(): string {
    const { type, mimeType } = this.#attachment;
    return `{"type":"${type}","mimeType":"${mimeType}","data":"`;
  }

  sendEarly(): void {
    if (this.#isEarly) return;
    this.#isEarly = true;
    const parts = [CONTENT_START + this.opening, this.#attachment, this];
    this.call.respond({ members: new Sequence(parts) });
  }

  override onOutcome(outcome: Outcome): void {
    if (this.#isEarly) {
      this.#rest = `"},${writtenResult(outcome).members.slice(CONTENT_START.length)}`;
    } else if (outcome.envelope.error) {
      this.#attachment.discard();
      super.onOutcome(outcome);
    } else {
      const { members } = writtenResult(outcome);
      // Within a JSON string, the quote would be escaped.
      const end = members.indexOf('],"structuredContent"');
      const [start, rest] = [`${members.slice(0, end)},${this.opening}`, `"}${members.slice(end)}`];
      this.call.respond({ members: new Sequence([start, this.#attachment, rest]) });
    }
  }

  override leave(): void {
    this.#attachment.recipient = undefined;
    super.leave();
  }

  pull(): string | null | undefined {
    const rest = this.#rest;
    if (rest) this.#rest = undefined;
    return rest;
  }
}
