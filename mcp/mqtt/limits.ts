/** What a link to a broker holds. A board with none pays for none of it. */
import { CALL, CONNECTION, MAX_MESSAGE_BYTES, sum, type Cost } from "../../drivers/core/limits.js";

/** The link with TLS, Home Assistant's entities and one client. */
export const LINK: Cost = { slots: 300, bytes: 1400 };
/** Where the shared heap cannot spare that, the link takes the reserve of some direct connections. */
export const PLACE: Cost = sum([1, CONNECTION], [1, CALL], [1, { slots: 0, bytes: 384 }]);
export const MAX_LENT_PLACES = 3;
/** Each further client. */
export const PEER: Cost = { slots: 22, bytes: 256 };
/** Then the one that has been quiet longest is forgotten, unless it waits for an answer. */
export const MAX_PEERS = 8;

export const MAX_TOPIC_BYTES = 254;
export const MAX_PACKET_BYTES = 2 + MAX_TOPIC_BYTES + MAX_MESSAGE_BYTES;
/** Output that the socket has not taken, in system memory. Past it the connection is dropped. */
export const MAX_BACKLOG_BYTES = 24 * 1024;
/** A long reply goes out in parts of about this size. */
export const PART_BYTES = 4096;
