import { MAX_DOWNLOADS } from "../core/limits.js";
import type { Clip } from "./clip.js";
import type { Progress } from "./source.js";

export type Mode = "replace" | "queue" | "announce";

/** A speech server may need this long to begin, so the next clip is fetched no later. */
const FETCH_AHEAD_MS = 35_000;

/**
 * Decides which clip writes to the core. Clips play in order, and announcements in their own order
 * ahead of them, each once it is ready to sound.
 */
export class LineUp {
  readonly clips: Clip[] = [];
  readonly announcements: Clip[] = [];
  readonly #framesPerMs: number;
  readonly #onChange: () => void;

  constructor(framesPerMs: number, onChange: () => void) {
    this.#framesPerMs = framesPerMs;
    this.#onChange = onChange;
  }

  /** The one that sounds, or else the one that is next to. */
  get current(): Clip | undefined {
    const announcement: Clip | undefined = this.announcements[0];
    return announcement && announcement.state !== "waiting"
      ? announcement
      : (this.clips[0] ?? announcement);
  }

  /** What is queued behind an announcement belongs to it, as speech does to its chime. */
  add(clip: Clip, mode: Mode): void {
    const isAnnouncement = mode === "announce" || this.announcements.length > 0;
    (isAnnouncement ? this.announcements : this.clips).push(clip);
  }

  remove(clip: Clip): void {
    const list = this.clips.includes(clip) ? this.clips : this.announcements;
    list.splice(list.indexOf(clip), 1);
  }

  /** `done`: a clip has been written or paused, so ask again. */
  write(): Progress {
    const clip = this.clips.find(isUnwritten);
    const announcement = this.announcements.find(isUnwritten);
    this.fetch(clip, announcement);
    let prepared: Progress = "waits";
    if (announcement) prepared = announcement.state === "waiting" ? announcement.prepare() : "done";
    if (announcement?.failure) return "done";
    if (clip?.state === "pausing" || (clip?.state === "writing" && prepared === "done"))
      return clip.pause();
    if (prepared === "done") return announcement!.write();
    // The next announcement may yet be ready in time to follow this one.
    const isHeld = this.announcements.length > 0 && this.announcements[0].state !== "waiting";
    const written = clip && (!isHeld || clip.state === "writing") ? clip.write() : "waits";
    return written === "waits" ? prepared : written;
  }

  /** The first of each kind has its connection, and those that follow have the rest. */
  private fetch(clip: Clip | undefined, announcement: Clip | undefined): void {
    if (this.clips.length + this.announcements.length === 1)
      return (clip ?? announcement)?.source.fetch?.(true, this.#onChange);
    const all = this.announcements.concat(this.clips).filter(isFetched);
    const firsts = all.filter((each) => each === clip || each === announcement);
    const isNear = clip !== undefined && this.endsSoon(clip);
    const followers = all.filter(
      (each) => !firsts.includes(each) && (isNear || this.announcements.includes(each)),
    );
    const wanted = firsts.concat(followers).slice(0, MAX_DOWNLOADS);
    for (const each of all) if (!wanted.includes(each)) each.source.fetch!(false, this.#onChange);
    for (const each of wanted) each.source.fetch!(true, this.#onChange);
  }

  private endsSoon({ source, playedFrames }: Clip): boolean {
    if (source.station) return false;
    return (source.totalMs ?? 0) - playedFrames / this.#framesPerMs <= FETCH_AHEAD_MS;
  }
}

function isUnwritten({ state }: Clip): boolean {
  return state !== "written";
}

function isFetched(clip: Clip): boolean {
  return isUnwritten(clip) && clip.source.fetch !== undefined;
}
