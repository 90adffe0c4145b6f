const HEADER_BYTES = 12;
const MAX_QUESTIONS = 32;
const MAX_NAME_STEPS = 16;

/**
 * Whether the SDK's mDNS responder may see this packet, which is then cut down to its questions. It builds objects
 * for every record that anyone on the network sends, and follows a looping name until the chip restarts.
 */
export function keepOnlyQuestions(packet: Uint8Array): boolean {
  const isResponse = packet[2] >= 0x80;
  const questions = (packet[4] << 8) | packet[5];
  if (packet.length < HEADER_BYTES || isResponse || questions > MAX_QUESTIONS) return false;
  let at = HEADER_BYTES;
  for (let question = 0; question < questions; question++) at = endOfName(packet, at) + 4;
  packet.fill(0, 6, HEADER_BYTES);
  return questions > 0 && at <= packet.length;
}

/** Infinity for a name that does not end. */
function endOfName(packet: Uint8Array, start: number): number {
  let end: number | undefined;
  for (let at = start, steps = 0; at < packet.length && steps < MAX_NAME_STEPS; steps++) {
    const length = packet[at];
    if (length === 0) return end ?? at + 1;
    if (length >= 0xc0 && at + 1 < packet.length) {
      end ??= at + 2;
      at = ((length & 0x3f) << 8) | packet[at + 1];
    } else if (length < 0x40) at += 1 + length;
    else break;
  }
  return Infinity;
}
