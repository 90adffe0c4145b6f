import type { HistoryEntry } from "../../cli/history-text.js";
import type { History } from "./firmware.js";
import { PATIENCE_MS, type Session } from "./session.js";

const FIRST_PAGE_ENTRIES = 20;
const NEWS_PAGE_ENTRIES = 4;
const PAGE_ENTRIES = 50;
const MAX_PAGES = 4;
export const MAX_ENTRIES = 1000;

interface Page {
  readonly entries: HistoryEntry[];
  readonly cursor?: string;
  readonly warning?: string;
}

/** The newest part of the device's journal, with no gap in it. */
export class JournalCopy {
  history: History = { entries: [], hasOlder: false };
  #cursor: string | undefined;

  /** Reads back as far as the newest entry that it has. False if the device would not. */
  readNewer(session: Session): Promise<boolean> {
    return this.#attempt(async () => {
      const known = this.history.entries;
      const newest = JSON.stringify(known[0]);
      const isNewest = (entry: HistoryEntry): boolean => JSON.stringify(entry) === newest;
      let page = await read(session, known.length > 0 ? NEWS_PAGE_ENTRIES : FIRST_PAGE_ENTRIES);
      const fresh = page.entries;
      const hasEnough = (): boolean => (known.length > 0 ? fresh.some(isNewest) : fresh.length > 0);
      for (let count = 1; count < MAX_PAGES && page.cursor && !hasEnough(); count++) {
        page = await read(session, PAGE_ENTRIES, page.cursor);
        fresh.push(...page.entries);
      }
      const joint = fresh.findIndex(isNewest);
      if (joint < 0) this.#keep(fresh, page);
      else this.#keep([...fresh.slice(0, joint), ...known], { ...page, cursor: this.#cursor });
    });
  }

  readOlder(session: Session): Promise<boolean> {
    return this.#attempt(async () => {
      if (!this.#cursor) return;
      const page = await read(session, PAGE_ENTRIES, this.#cursor);
      this.#keep([...this.history.entries, ...page.entries], page);
    });
  }

  #keep(entries: HistoryEntry[], { cursor, warning }: Page): void {
    this.#cursor = entries.length >= MAX_ENTRIES ? undefined : cursor;
    const hasOlder = this.#cursor !== undefined;
    this.history = { entries: entries.slice(0, MAX_ENTRIES), hasOlder, problem: warning };
  }

  async #attempt(work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (thrown) {
      if (!(thrown instanceof Declined)) throw thrown;
      this.history = { ...this.history, problem: `This may be behind. ${thrown.message}` };
      return false;
    }
  }
}

class Declined extends Error {}

async function read(session: Session, limit: number, cursor?: string): Promise<Page> {
  const answer = await session.call("get_history", { limit, cursor }, { timeout: PATIENCE_MS });
  if (answer.isError) throw new Declined(answer.text);
  return answer.content as unknown as Page;
}
