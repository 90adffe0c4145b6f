import { Random } from "../../hosts/virtual-board/random.js";

/** Every choice of an episode. */
export class Dice extends Random {
  constructor(seed) {
    super(seed);
    // Neighbouring seeds begin alike.
    for (let throws = 0; throws < 8; throws++) this.below(2);
  }

  chance(share) {
    return this.between(0, 1) < share;
  }

  pick(...choices) {
    return choices[this.below(choices.length)];
  }

  /** One key of `weights`. */
  weighted(weights) {
    const entries = Object.entries(weights);
    let rest = this.between(0, 1) * entries.reduce((sum, [, weight]) => sum + weight, 0);
    return entries.find(([, weight]) => (rest -= weight) < 0)[0];
  }

  /** As often between 1 and 10 as between 10 and 100, so that races and long waits both happen. */
  scale(low, high) {
    return low * (high / low) ** this.between(0, 1);
  }

  bytes(count) {
    return Uint8Array.from({ length: count }, () => this.below(256));
  }
}
