/*
 * Include this first in a file whose loops are worth their size. The chip's build compiles everything with -Os, and a
 * manifest cannot give one file other flags. docs/internals/figures.md has what it gains and costs.
 */
#if defined(__OPTIMIZE_SIZE__) && !defined(__clang__)
/*
 * A function inlined into the MP3 decoder's frame of 16 KiB needs three instructions to reach each local. Scheduling
 * before registers are allocated runs out of them.
 */
#pragma GCC optimize("O2", "peel-loops", "no-inline-functions-called-once", "no-schedule-insns")
#endif
