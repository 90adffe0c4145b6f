/**
 * Every limit on what the firmware holds, and what each thing costs the XS heap at worst.
 * `reservesFor` adds up what must always fit. The rest of the heap is shared, and work reserves its
 * cost there before it is taken on (memory.ts). `npm run soak` checks the costs against the engine.
 */

/**
 * The XS heap has two parts of fixed size: 16-byte slots for objects, and bytes for strings, arrays
 * and buffers.
 */
export interface Cost {
  readonly slots: number;
  readonly bytes: number;
}

export interface ActionCost {
  /** From its arrival to its end, beside the text of its arguments. */
  readonly waiting: Cost;
  /** More while it runs: timers, promises and evidence. */
  readonly running: Cost;
  /** It may run for minutes, so it stays out of the room that keeps the queues moving. */
  readonly lasts?: true;
  /** A second of its kind leaves `ROOM_FOR_OTHERS` free, even if its client waits for nothing else. */
  readonly inBulk?: true;
}

const KIB = 1024;
export const NOTHING: Cost = { slots: 0, bytes: 0 };

// Connections

export const MAX_CONNECTIONS = 8;
/** Connections that wait for one of those places. A stop is served without one. */
export const MAX_GUESTS = 16;
export const MAX_SESSIONS = 16;
export const MAX_MESSAGE_BYTES = 16 * KIB;
export const MAX_HEAD_BYTES = 8 * KIB;
/**
 * Any connection may buffer this much of a message. For more, connections take turns to borrow
 * system memory.
 */
export const SMALL_MESSAGE_BYTES = KIB;
/** Partial input and unsent output of all connections together, beside the one large message. */
export const MAX_HELD_BYTES = 16 * KIB;
/** So much of that always fits. More comes out of the shared heap. */
export const RESERVED_HELD_BYTES = 11 * KIB;

export const CONNECTION: Cost = { slots: 100, bytes: 128 };
const UNREAD_SOCKET: Cost = { slots: 8, bytes: 64 };
const SESSION: Cost = { slots: 11, bytes: 96 };
export const MAX_TOKENS = 16;
/** A named token, beside the text of its name and parts. */
export const TOKEN: Cost = { slots: 10, bytes: 96 };

// Messages and calls

export const MAX_NESTING = 32;
export const MAX_VALUES = 256;
export const MAX_ID_CHARS = 128;
export const MAX_BATCH_MESSAGES = 10;
export const MAX_SUBSCRIPTIONS_PER_CLIENT = 4;
export const CALLS_PER_SECOND = 100;
export const BURST_CALLS = 200;
export const MAX_CALLS_PER_CLIENT = 24;
/**
 * Past this, only a client with no call in flight may start one, so busy clients cannot lock out a
 * quiet one.
 */
export const MAX_SHARED_CALLS = 32;
export const MAX_CALLS = 44;
/**
 * Stops that wait for their answer although they are past one of these limits. Then their senders
 * are read no further.
 */
export const MAX_EXTRA_STOPS = 64;

/** A call that waits for its answer, beside the text of its id and progress token. */
export const CALL: Cost = { slots: 14, bytes: 32 };
/** More for one that may turn into a task. */
export const TASK_TIMER: Cost = { slots: 20, bytes: 64 };
export const BATCH: Cost = { slots: 14, bytes: 700 };
export const SUBSCRIPTION: Cost = { slots: 16, bytes: 160 };
/**
 * What is kept of an ordinary message. A larger one is parsed only if the heap has room for it at
 * that moment.
 */
export const PARSED_BYTES = 2.5 * KIB;
export const PARSED_VALUES = 32;
/**
 * Alive within one task only: an ordinary message, and the longest reply while it is being made.
 */
export const SCRATCH: Cost = { slots: 420, bytes: 11 * KIB };

// Actions

export const MAX_WAITING = 16;
/** On one resource. A further stop shares the action of an identical one. */
export const MAX_WAITING_STOPS = 32;
export const MAX_FOLLOWERS = 8;
/** Calls of `wait_for` at once. */
export const MAX_WATCHES = 8;
/** They all go into one section of the status. */
export const MAX_READINGS = 32;
/** How long a stop keeps its place in a queue before it cancels what is ahead of it. */
export const STOP_PATIENCE_MS = 500;
/** Outcomes that the journal does not have whole, and that are kept in memory instead. */
export const HISTORY_ENTRIES = 32;
/**
 * Twice what `HISTORY_ENTRIES` of ordinary length take. Beyond its reserve, it uses only heap that
 * no work needs.
 */
export const MAX_HISTORY_BYTES = 16 * KIB;
export const RESERVED_HISTORY_BYTES = KIB;
/** Entries of the journal that wait to be written. They come out of the shared heap. */
export const MAX_UNSTORED_BYTES = 3 * KIB;
/** More for an action while it waits for a person's press. */
export const PRESS: Cost = { slots: 56, bytes: 96 };
/** A page of `get_history` that is being sent. */
export const HISTORY_PAGE_BYTES = 600;

/** A change that is one small object, with a `run` of a few steps. */
export const LIGHT_ACTION: ActionCost = {
  waiting: { slots: 19, bytes: 112 },
  running: { slots: 180, bytes: 640 },
};
/** The same, with a `run` that nests several async functions. */
export const NESTED_ACTION: ActionCost = {
  waiting: LIGHT_ACTION.waiting,
  running: { slots: 300, bytes: 2400 },
};
/**
 * A change that is one generator, which calls a few others. Its bytes are their saved stacks, which
 * take twice as much on a 64-bit host as on the chip.
 */
export const SCRIPTED_ACTION: ActionCost = {
  waiting: LIGHT_ACTION.waiting,
  running: { slots: 130, bytes: 1500 },
  lasts: true,
};
/** The same, for one whose generators nest deeply, as a one-button opener's do. */
export const DEEP_SCRIPT: ActionCost = { ...SCRIPTED_ACTION, running: { slots: 130, bytes: 2600 } };
/** A `wait_for` pays for everything on arrival, since it must not begin late. */
export const WATCH: ActionCost = {
  waiting: { slots: 99, bytes: 700 },
  running: NOTHING,
  inBulk: true,
};
export const PLAYBACK: ActionCost = {
  waiting: { slots: 36, bytes: 128 },
  running: { slots: 90, bytes: 400 },
};
/** One that is queued or announced runs while it waits, so it pays for everything on arrival. */
export const QUEUED_PLAYBACK: ActionCost = {
  waiting: { slots: 104, bytes: 400 },
  running: NOTHING,
};
/** So does a recording, which may last. */
export const RECORDING: ActionCost = {
  waiting: { slots: 300, bytes: 3 * KIB },
  running: NOTHING,
};
/** A change made of closures, as a maker's usually is. */
export const HEAVY_ACTION: ActionCost = {
  waiting: { slots: 84, bytes: 256 },
  running: NESTED_ACTION.running,
};
/** Of audio: what plays, an announcement, and what is to follow. */
export const MAX_DOWNLOADS = 3;
/** The player while anything plays, and its downloads. Three plain files take 210 slots. */
export const STREAM: Cost = { slots: 320, bytes: 4 * KIB + 1200 };

// Profiles that are sent to the device

export const MAX_PROFILE_BYTES = 8 * KIB;
/** Names of parts, and keys that no schema has, in all that one run is sent. */
export const MAX_NEW_NAMES = 96;
/** Within one task: the schema, the parsed profile and its checked copy, beside its text. */
export const PROFILE_CHECK: Cost = { slots: 3000, bytes: 20 * KIB };

// The sums

const WAITING_CALL: Cost = sum([1, CALL], [1, LIGHT_ACTION.waiting]);
/** Work in bulk leaves this much of the shared heap free: one call from each connection. */
export const ROOM_FOR_OTHERS: Cost = sum([MAX_CONNECTIONS, WAITING_CALL]);
/** With less than this free, subscribers that have no stream give way to a new one. */
export const ROOM_TO_KEEP_ABSENT: Cost = sum([1, ROOM_FOR_OTHERS], [1, RECORDING.waiting]);

/**
 * What a running action leaves of the shared heap. A client's second call counts as work in
 * bulk, so the calls that are yet to come must fit beside `ROOM_FOR_OTHERS`. One live action may be
 * a playback, which is nobody's call.
 */
export function roomForCalls(liveCount: number): Cost {
  const callsToCome = Math.max(0, MAX_CONNECTIONS + 1 - liveCount);
  return sum([1, ROOM_FOR_OTHERS], [callsToCome, WAITING_CALL]);
}

/**
 * Set aside for running actions, so that the queues always move, even beside a playback that never
 * ends.
 */
export function roomToRun(endlessActions: Cost): Cost {
  return sum([1, NESTED_ACTION.running], [1, endlessActions]);
}

/** Set aside on a board whose parts have scripts. More than two run as far as the heap allows. */
export const ROOM_TO_LAST: Cost = sum([2, SCRIPTED_ACTION.running]);

/** On such a board, it widens the reserve for a stop of any size, so that two scripts fit there. */
export const SECOND_SCRIPTED_STOP: Cost = {
  slots: Math.max(0, ROOM_TO_LAST.slots - NESTED_ACTION.running.slots),
  bytes: Math.max(0, ROOM_TO_LAST.bytes - NESTED_ACTION.running.bytes),
};

/** What must always fit, on a board with so many things to stop. */
export function reservesFor(stopCount: number): Cost {
  const longestId = { slots: 0, bytes: 3 * MAX_ID_CHARS };
  return sum(
    [1, SCRATCH],
    [1, { slots: 0, bytes: RESERVED_HELD_BYTES + RESERVED_HISTORY_BYTES }],
    [MAX_CONNECTIONS + 1, sum([1, CONNECTION], [1, CALL], [1, longestId])],
    [MAX_GUESTS, UNREAD_SOCKET],
    [MAX_SESSIONS, SESSION],
    [stopCount, sum([1, LIGHT_ACTION.waiting], [1, CALL])],
    // One stop of each size can always run. Others make their output safe at once, and are
    // confirmed in turn.
    [1, sum([2, LIGHT_ACTION.waiting], [1, LIGHT_ACTION.running], [1, NESTED_ACTION.running])],
  );
}

export function sum(...lines: (readonly [count: number, each: Cost])[]): Cost {
  const total = (part: keyof Cost): number =>
    lines.reduce((all, [count, each]) => all + count * each[part], 0);
  return { slots: total("slots"), bytes: total("bytes") };
}
