/* Runs `transform` from standard input to standard output, as a Linux program with no start-up code. */
#include <stddef.h>
#include <stdint.h>

#include "high-multiply.h"

enum { SYSTEM_READ = 12, SYSTEM_WRITE = 13, SYSTEM_EXIT = 118, SYSTEM_SIGACTION = 226 };
enum { ILLEGAL_INSTRUCTION = 4, WITH_CONTEXT = 4, SIGNAL_SET_BYTES = 8 };

/* Returns the number of bytes that it has written to `out`. */
static size_t transform(uint8_t *in, size_t in_bytes, void *out);

static int system_call(int number, int first, void *second, size_t third) {
  register int a2 __asm__("a2") = number, a6 __asm__("a6") = first;
  register void *a3 __asm__("a3") = second;
  register size_t a4 __asm__("a4") = third;
  /* Only sigaction reads a fourth argument. */
  register size_t a5 __asm__("a5") = SIGNAL_SET_BYTES;
  __asm__ volatile("syscall" : "+r"(a2) : "r"(a6), "r"(a3), "r"(a4), "r"(a5) : "memory");
  return a2;
}

static __attribute__((noinline)) int run(void) {
  static _Alignas(4) uint8_t in[1 << 24], out[1 << 20];
  uintptr_t action[5] = {(uintptr_t)multiply_high, WITH_CONTEXT};
  system_call(SYSTEM_SIGACTION, ILLEGAL_INSTRUCTION, action, 0);
  size_t in_bytes = 0;
  for (int got; (got = system_call(SYSTEM_READ, 0, in + in_bytes, sizeof in - in_bytes)) > 0;) in_bytes += got;
  size_t out_bytes = transform(in, in_bytes, out);
  return system_call(SYSTEM_WRITE, 1, out, out_bytes) != (int)out_bytes;
}

/* The first frame has no caller to save its registers for it, so it must keep nothing in them across a call. */
void _start(void) { system_call(SYSTEM_EXIT, run(), NULL, 0); }
