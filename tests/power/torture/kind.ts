/** It has no tools. With its rails off the codec is silent, so audio's claims are what is judged. */
export const power = {
  drawBoard(dice, board) {
    if (board.i2c && board.audio.codec !== "none" && dice.chance(0.15))
      board.power_chip = { chip: "axp2101", rails_mv: { aldo1: 3300, dldo2: 1800 } };
  },
  faults: { rails_off: { onBus: true } },
  watch() {},
};
