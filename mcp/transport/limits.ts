export const MAX_CONNECTIONS = 8;
export const MAX_MESSAGE_BYTES = 16 * 1024;
export const MAX_HEAD_BYTES = 8 * 1024;
export const MAX_SESSIONS = 16;

/** Any connection may buffer this much of a message. For more, connections take turns. */
export const SMALL_MESSAGE_BYTES = 1024;
/** All that connections may hold together, beside the one large message: partial input, and output not yet taken. */
export const MAX_HELD_BYTES = 16 * 1024;

export const INCOMPLETE_REQUEST_MS = 5_000;
/** For a peer that takes none of its output. */
export const STALLED_OUTPUT_MS = 30_000;
export const IDLE_HTTP_MS = 120_000;
/** Of silence, before a WebSocket ping or a comment on an event stream. */
export const HEARTBEAT_MS = 20_000;
