/* What C must know before JavaScript runs. A stored profile brings its own pins. `readback flash` writes this file from the profile. */

/* GPIOs, a bit each: outputs by their safe level, and pins that the ROM drives and the board does too. */
#define RB_SAFE_LOW_PINS 0x0ULL
#define RB_SAFE_HIGH_PINS 0x0ULL
#define RB_FLOATING_PINS 0x0ULL

/* Whether to link these, whose code takes internal RAM. */
#define RB_HAS_AUDIO 1
#define RB_HAS_POWER_BUTTON 1

/* For images, in partitions.csv. */
#define RB_SLOTS 1
