#include "../../../for_speed.h"

#include "flac_frame.h"

/* The CRC-16 of each byte, by the polynomial 0x8005. */
static const uint16_t BYTE_CRCS[256] = {
    0x0000, 0x8005, 0x800F, 0x000A, 0x801B, 0x001E, 0x0014, 0x8011, 0x8033, 0x0036, 0x003C, 0x8039, 0x0028, 0x802D,
    0x8027, 0x0022, 0x8063, 0x0066, 0x006C, 0x8069, 0x0078, 0x807D, 0x8077, 0x0072, 0x0050, 0x8055, 0x805F, 0x005A,
    0x804B, 0x004E, 0x0044, 0x8041, 0x80C3, 0x00C6, 0x00CC, 0x80C9, 0x00D8, 0x80DD, 0x80D7, 0x00D2, 0x00F0, 0x80F5,
    0x80FF, 0x00FA, 0x80EB, 0x00EE, 0x00E4, 0x80E1, 0x00A0, 0x80A5, 0x80AF, 0x00AA, 0x80BB, 0x00BE, 0x00B4, 0x80B1,
    0x8093, 0x0096, 0x009C, 0x8099, 0x0088, 0x808D, 0x8087, 0x0082, 0x8183, 0x0186, 0x018C, 0x8189, 0x0198, 0x819D,
    0x8197, 0x0192, 0x01B0, 0x81B5, 0x81BF, 0x01BA, 0x81AB, 0x01AE, 0x01A4, 0x81A1, 0x01E0, 0x81E5, 0x81EF, 0x01EA,
    0x81FB, 0x01FE, 0x01F4, 0x81F1, 0x81D3, 0x01D6, 0x01DC, 0x81D9, 0x01C8, 0x81CD, 0x81C7, 0x01C2, 0x0140, 0x8145,
    0x814F, 0x014A, 0x815B, 0x015E, 0x0154, 0x8151, 0x8173, 0x0176, 0x017C, 0x8179, 0x0168, 0x816D, 0x8167, 0x0162,
    0x8123, 0x0126, 0x012C, 0x8129, 0x0138, 0x813D, 0x8137, 0x0132, 0x0110, 0x8115, 0x811F, 0x011A, 0x810B, 0x010E,
    0x0104, 0x8101, 0x8303, 0x0306, 0x030C, 0x8309, 0x0318, 0x831D, 0x8317, 0x0312, 0x0330, 0x8335, 0x833F, 0x033A,
    0x832B, 0x032E, 0x0324, 0x8321, 0x0360, 0x8365, 0x836F, 0x036A, 0x837B, 0x037E, 0x0374, 0x8371, 0x8353, 0x0356,
    0x035C, 0x8359, 0x0348, 0x834D, 0x8347, 0x0342, 0x03C0, 0x83C5, 0x83CF, 0x03CA, 0x83DB, 0x03DE, 0x03D4, 0x83D1,
    0x83F3, 0x03F6, 0x03FC, 0x83F9, 0x03E8, 0x83ED, 0x83E7, 0x03E2, 0x83A3, 0x03A6, 0x03AC, 0x83A9, 0x03B8, 0x83BD,
    0x83B7, 0x03B2, 0x0390, 0x8395, 0x839F, 0x039A, 0x838B, 0x038E, 0x0384, 0x8381, 0x0280, 0x8285, 0x828F, 0x028A,
    0x829B, 0x029E, 0x0294, 0x8291, 0x82B3, 0x02B6, 0x02BC, 0x82B9, 0x02A8, 0x82AD, 0x82A7, 0x02A2, 0x82E3, 0x02E6,
    0x02EC, 0x82E9, 0x02F8, 0x82FD, 0x82F7, 0x02F2, 0x02D0, 0x82D5, 0x82DF, 0x02DA, 0x82CB, 0x02CE, 0x02C4, 0x82C1,
    0x8243, 0x0246, 0x024C, 0x8249, 0x0258, 0x825D, 0x8257, 0x0252, 0x0270, 0x8275, 0x827F, 0x027A, 0x826B, 0x026E,
    0x0264, 0x8261, 0x0220, 0x8225, 0x822F, 0x022A, 0x823B, 0x023E, 0x0234, 0x8231, 0x8213, 0x0216, 0x021C, 0x8219,
    0x0208, 0x820D, 0x8207, 0x0202,
};

/*
 * Has a value worked out at this point. Otherwise GCC for Xtensa does all of a sum's products first and runs out of
 * registers, and joins bytes in the wrong order to swap them afterwards.
 */
#ifdef __XTENSA__
#define SETTLE(value) __asm__ volatile("" : "+r"(value))
#else
#define SETTLE(value) (void)(value)
#endif

/* One look at the input gives at least this many bits. */
#define PEEK_BITS 25
enum { CONSTANT = 0, VERBATIM = 1, FIRST_FIXED = 8, LAST_FIXED = 12, FIRST_PREDICTED = 32 };

/* Bits are counted from the input's start. Reading past `end` gives zeros, and the caller then drops what it read. */
typedef struct {
  const uint8_t *bytes;
  uint32_t at, end;
} bits;

/* The next bits, at the top of the word. */
RB_SPECIALISED uint32_t peek(const uint8_t *bytes, uint32_t at) {
  bytes += at / 8;
  uint32_t upper = (uint32_t)bytes[0] << 24 | bytes[1] << 16;
  SETTLE(upper);
  return (upper | bytes[2] << 8 | bytes[3]) << at % 8;
}

static uint32_t take(bits *from, uint32_t count) {
  if (count > PEEK_BITS) {
    uint32_t upper = take(from, count - 16);
    return upper << 16 | take(from, 16);
  }
  uint32_t at = from->at;
  from->at += count;
  return count == 0 || from->at > from->end ? 0 : peek(from->bytes, at) >> (32 - count);
}

RB_SPECIALISED int32_t extended(uint32_t value, uint32_t count) { return (int32_t)(value << (32 - count)) >> (32 - count); }

static int32_t take_signed(bits *from, uint32_t count) { return count ? extended(take(from, count), count) : 0; }

static bool has_run_out(const bits *from) { return from->at > from->end; }

static uint8_t crc_8(const uint8_t *bytes, size_t count) {
  uint8_t crc = 0;
  for (size_t i = 0; i < count; i++) {
    crc ^= bytes[i];
    for (int bit = 0; bit < 8; bit++) crc = (uint8_t)(crc << 1 ^ (crc & 0x80 ? 0x07 : 0));
  }
  return crc;
}

static uint32_t take_block_frames(bits *from, uint32_t code) {
  if (code == 6 || code == 7) return take(from, 8 * (code - 5)) + 1;
  return code == 1 ? 192 : code < 6 ? 144u << code : 1u << code;
}

static uint32_t take_rate_hz(bits *from, uint32_t code) {
  static const uint32_t rates_hz[] = {0, 88200, 176400, 192000, 8000, 16000, 22050, 24000, 32000, 44100, 48000, 96000};
  if (code < 12) return rates_hz[code];
  return code == 12 ? take(from, 8) * 1000 : take(from, 16) * (code == 13 ? 1 : 10);
}

/* The frame's number is coded like a character of UTF-8, in up to seven bytes. */
static bool skip_number(bits *from) {
  uint32_t leading_ones = __builtin_clz(~(take(from, 8) << 24));
  for (uint32_t i = 1; i < leading_ones; i++) {
    if (take(from, 8) >> 6 != 2) return false;
  }
  return leading_ones != 1 && leading_ones != 8;
}

bool rb_flac_read_header(const rb_input *input, rb_flac_header *header) {
  static const uint8_t sample_bits[] = {0, 8, 12, 0, 16, 20, 24, 32};
  bits from = {rb_peek(input), 0, 8 * rb_available(input)};
  if (take(&from, 16) >> 1 != 0x7FFC) return false;
  uint32_t size = take(&from, 4), rate = take(&from, 4), channels = take(&from, 4), depth = take(&from, 3);
  if (size == 0 || rate == 15 || channels > 10 || depth == 3 || take(&from, 1) || !skip_number(&from)) return false;
  header->block_frames = take_block_frames(&from, size);
  header->rate_hz = take_rate_hz(&from, rate);
  header->channels = channels < 8 ? channels + 1 : 2;
  header->stereo = channels < 8 ? RB_INDEPENDENT : channels - 7;
  header->bits = sample_bits[depth];
  header->bytes = from.at / 8 + 1;
  return header->bytes <= rb_available(input) && crc_8(from.bytes, header->bytes) == 0;
}

/* Moves the input past every whole byte that has been read. */
static void use_up(rb_flac_frame *frame, rb_input *input, uint32_t at) {
  uint32_t crc = frame->crc;
#pragma GCC unroll 4
  for (const uint8_t *byte = rb_peek(input), *end = byte + at / 8; byte < end; byte++) {
    crc = crc << 8 ^ BYTE_CRCS[(crc >> 8 & 0xFF) ^ *byte];
  }
  frame->crc = crc & 0xFFFF;
  frame->used_bits = at % 8;
  input->start += at / 8;
}

void rb_flac_frame_start(rb_flac_frame *frame, const rb_flac_header *header, rb_input *input) {
  frame->header = *header;
  frame->place = RB_AT_SUBFRAME;
  frame->channel = frame->first = frame->count = frame->crc = 0;
  use_up(frame, input, 8 * header->bytes);
}

static void use_fixed_predictor(rb_flac_frame *frame) {
  static const int8_t coefficients[][4] = {{0}, {1}, {2, -1}, {3, -3, 1}, {4, -6, 4, -1}};
  for (uint32_t i = 0; i < frame->order; i++) frame->coefficients[i] = coefficients[frame->order][i];
}

static bool take_predictor(rb_flac_frame *frame, bits *from) {
  uint32_t precision = take(from, 4) + 1;
  frame->shift = take(from, 5);
  for (uint32_t i = 0; i < frame->order; i++) frame->coefficients[i] = take_signed(from, precision);
  return precision < 16 && frame->shift < 16;
}

static bool take_partitioning(rb_flac_frame *frame, bits *from) {
  uint32_t method = take(from, 2), order = take(from, 4);
  frame->parameter_bits = 4 + method;
  frame->partition_samples = frame->header.block_frames >> order;
  frame->partition_left = frame->zeros = 0;
  return method < 2 && frame->partition_samples << order == frame->header.block_frames &&
         frame->partition_samples >= frame->order;
}

static uint32_t coded_bits(const rb_flac_frame *frame) {
  rb_flac_stereo stereo = frame->header.stereo;
  bool is_side = stereo != RB_INDEPENDENT && frame->channel == (stereo == RB_SIDE_RIGHT ? 0 : 1);
  return frame->header.bits + is_side;
}

/* All that comes before the residual. The warm-up samples are its run. False if it is damaged. */
static bool take_subframe_start(rb_flac_frame *frame, bits *from) {
  uint32_t type = take(from, 7), all_bits = coded_bits(frame);
  frame->wasted_bits = take(from, 1);
  while (frame->wasted_bits > 0 && frame->wasted_bits < all_bits && !take(from, 1)) frame->wasted_bits++;
  if (frame->wasted_bits == all_bits) return false;
  frame->sample_bits = all_bits - frame->wasted_bits;
  frame->order = frame->shift = 0;
  memset(frame->coefficients, 0, sizeof frame->coefficients);
  frame->place = type == CONSTANT ? RB_IN_CONSTANT : RB_IN_RESIDUAL;
  if (type == CONSTANT) frame->constant = take_signed(from, frame->sample_bits);
  /* Verbatim samples are the same as one escaped partition with no predictor. */
  frame->is_escaped = true;
  frame->parameter = frame->sample_bits;
  frame->partition_left = frame->header.block_frames;
  if (type == CONSTANT || type == VERBATIM) return true;

  bool is_fixed = type >= FIRST_FIXED && type <= LAST_FIXED;
  if (!is_fixed && type / FIRST_PREDICTED != 1) return false;
  frame->count = frame->order = is_fixed ? type - FIRST_FIXED : type - FIRST_PREDICTED + 1;
  for (uint32_t i = 0; i < frame->order; i++) frame->window[RB_FLAC_MAX_ORDER + i] = take_signed(from, frame->sample_bits);
  if (is_fixed) use_fixed_predictor(frame);
  return (is_fixed || take_predictor(frame, from)) && take_partitioning(frame, from);
}

/* False if its bits have not all arrived. */
static bool take_partition_start(rb_flac_frame *frame, bits *from, uint32_t first) {
  bits ahead = *from;
  frame->parameter = take(&ahead, frame->parameter_bits);
  frame->is_escaped = frame->parameter == (1u << frame->parameter_bits) - 1;
  if (frame->is_escaped) frame->parameter = take(&ahead, 5);
  if (has_run_out(&ahead)) return false;
  *from = ahead;
  frame->partition_left = frame->partition_samples - first % frame->partition_samples;
  return true;
}

RB_SPECIALISED int32_t unfolded(uint32_t value) { return (int32_t)(value >> 1 ^ -(value & 1)); }

/* A Rice code of any length, which may take several calls. Too long a one wraps around, and fails the CRC. */
static bool take_long_code(rb_flac_frame *frame, bits *from, int32_t *residual) {
  while (from->at < from->end && peek(from->bytes, from->at) >> 31 == 0) {
    uint32_t zeros = __builtin_clz(peek(from->bytes, from->at) | 1u << (31 - PEEK_BITS));
    if (zeros > from->end - from->at) zeros = from->end - from->at;
    from->at += zeros;
    frame->zeros += zeros;
  }
  if (from->at + 1 + frame->parameter > from->end) return false;
  from->at++;
  *residual = unfolded(frame->zeros << frame->parameter | take(from, frame->parameter));
  frame->zeros = 0;
  return true;
}

/* Codes that one look holds, for as long as they come. */
static __attribute__((noinline)) int32_t *take_short_codes(bits *from, uint32_t parameter, int32_t *out, const int32_t *end) {
  if (parameter >= PEEK_BITS) return out;
  const uint8_t *bytes = from->bytes;
  uint32_t at = from->at, least = 1u << (32 - PEEK_BITS + parameter), sure = (from->end - at) / 32;
  if ((uint32_t)(end - out) > sure) end = out + sure;
  for (uint32_t length = parameter + 1, step = 1u << parameter; out < end; out++) {
    uint32_t word = peek(bytes, at);
    if (word < least) break;
    uint32_t zeros = __builtin_clz(word);
    at += zeros + length;
    /* The bit that ends the zeros stays in place, and counts as one of them. */
    *out = unfolded((zeros - 1) * step + (word >> (32 - length - zeros)));
  }
  from->at = at;
  return out;
}

/* Returns where it stopped, which is before `end` only for lack of bytes. */
static int32_t *take_residuals(rb_flac_frame *frame, bits *from, int32_t *out, const int32_t *end) {
  uint32_t parameter = frame->parameter;
  if (frame->is_escaped) {
    while (out < end && from->at + parameter <= from->end) *out++ = take_signed(from, parameter);
    return out;
  }
  while (out < end) {
    if (frame->zeros == 0) out = take_short_codes(from, parameter, out, end);
    if (out == end || !take_long_code(frame, from, out)) break;
    out++;
  }
  return out;
}

/*
 * A sample fits in `sample_bits`, so only the low `sample_bits + shift` of its prediction matter, and overflow does no
 * harm. That can be 40 bits. A second sum, of the samples without their low bytes, then gives the upper ones.
 */
typedef struct {
  uint32_t whole, upper;
} prediction;

RB_SPECIALISED void add_term(prediction *sum, int32_t coefficient, int32_t sample, bool is_wide) {
  sum->whole += (uint32_t)coefficient * (uint32_t)sample;
  if (is_wide) sum->upper += (uint32_t)coefficient * (uint32_t)(sample >> 8);
  SETTLE(sum->whole);
  if (is_wide) SETTLE(sum->upper);
}

RB_SPECIALISED int32_t restored(int32_t residual, prediction sum, uint32_t shift, uint32_t sample_bits, bool is_wide) {
  uint32_t value = is_wide ? sum.upper + (uint32_t)((int32_t)(sum.whole - (sum.upper << 8)) >> 8) : sum.whole;
  return extended((uint32_t)residual + (value >> shift), sample_bits);
}

/* Two samples at a time share their loads. The window has room for one too many. */
RB_SPECIALISED void predict_with(rb_flac_frame *frame, int order, bool is_wide) {
  const int32_t *coefficients = frame->coefficients;
  uint32_t shift = is_wide ? frame->shift - 8 : frame->shift, sample_bits = frame->sample_bits;
  int32_t *sample = frame->window + RB_FLAC_MAX_ORDER;
  for (const int32_t *end = sample + frame->count; sample < end; sample += 2) {
    prediction first = {0}, second = {0};
#pragma GCC unroll 32
    for (int i = order - 1; i > 0; i--) {
      add_term(&first, coefficients[i], sample[-1 - i], is_wide);
      add_term(&second, coefficients[i], sample[-i], is_wide);
    }
    int32_t nearest = coefficients[0];
    add_term(&first, nearest, sample[-1], is_wide);
    sample[0] = restored(sample[0], first, shift, sample_bits, is_wide);
    add_term(&second, nearest, sample[0], is_wide);
    sample[1] = restored(sample[1], second, shift, sample_bits, is_wide);
  }
}

/* Coefficients beyond the order are 0, so a few unrolled lengths serve for all. */
RB_SPECIALISED void predict_as(rb_flac_frame *frame, bool is_wide) {
  if (frame->order <= 2) predict_with(frame, 2, is_wide);
  else if (frame->order <= 4) predict_with(frame, 4, is_wide);
  else if (frame->order <= 8) predict_with(frame, 8, is_wide);
  else if (frame->order <= 12) predict_with(frame, 12, is_wide);
  else predict_with(frame, RB_FLAC_MAX_ORDER, is_wide);
}

static void take_run(rb_flac_frame *frame, bits *from) {
  int32_t *run = frame->window + RB_FLAC_MAX_ORDER;
  uint32_t wanted = frame->header.block_frames - frame->first;
  if (wanted > RB_FLAC_RUN_SAMPLES) wanted = RB_FLAC_RUN_SAMPLES;
  if (frame->place == RB_IN_CONSTANT) {
    for (; frame->count < wanted; frame->count++) run[frame->count] = frame->constant;
    return;
  }
  while (frame->count < wanted) {
    if (frame->partition_left == 0 && !take_partition_start(frame, from, frame->first + frame->count)) break;
    uint32_t some = wanted - frame->count < frame->partition_left ? wanted - frame->count : frame->partition_left;
    uint32_t taken = take_residuals(frame, from, run + frame->count, run + frame->count + some) - (run + frame->count);
    frame->count += taken;
    frame->partition_left -= taken;
    if (taken < some) break;
  }
  if (frame->unwanted_channels >> frame->channel & 1) return;
  if (frame->shift + frame->sample_bits > 32) predict_as(frame, true);
  else predict_as(frame, false);
}

/* The caller has had the run. Its end stays in the window, for the predictor. */
static void pass_run(rb_flac_frame *frame) {
  for (uint32_t i = RB_FLAC_MAX_ORDER - frame->order; i < RB_FLAC_MAX_ORDER; i++) frame->window[i] = frame->window[i + frame->count];
  frame->first += frame->count;
  frame->count = 0;
  if (frame->first < frame->header.block_frames) return;
  frame->first = 0;
  frame->channel++;
  frame->place = RB_AT_SUBFRAME;
}

static rb_flac_progress start_subframe(rb_flac_frame *frame, rb_input *input, bits from) {
  bool is_sound = take_subframe_start(frame, &from);
  /* A first partition that the warm-up fills still has its parameter. */
  if (is_sound && frame->order > 0 && frame->order == frame->partition_samples) {
    if (take(&from, frame->parameter_bits) == (1u << frame->parameter_bits) - 1) take(&from, 5);
  }
  if (has_run_out(&from)) {
    frame->place = RB_AT_SUBFRAME;
    frame->count = 0;
    return RB_FLAC_NEEDS_BYTES;
  }
  use_up(frame, input, from.at);
  return is_sound ? RB_FLAC_RUN : RB_FLAC_DAMAGED;
}

rb_flac_progress rb_flac_frame_step(rb_flac_frame *frame, rb_input *input) {
  if (frame->count > 0) pass_run(frame);
  bits from = {rb_peek(input), frame->used_bits, 8 * rb_available(input)};
  if (frame->channel == frame->header.channels) {
    uint32_t end = (from.at + 7) / 8 * 8 + 16;
    if (end > from.end) return RB_FLAC_NEEDS_BYTES;
    use_up(frame, input, end);
    return frame->crc == 0 ? RB_FLAC_WHOLE : RB_FLAC_WRONG_CRC;
  }
  if (frame->place == RB_AT_SUBFRAME) return start_subframe(frame, input, from);
  take_run(frame, &from);
  use_up(frame, input, from.at);
  return frame->count > 0 ? RB_FLAC_RUN : RB_FLAC_NEEDS_BYTES;
}
