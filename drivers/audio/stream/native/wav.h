/* Reads RIFF, RIFX and RF64 WAVE files as they arrive. */
#ifndef RB_WAV_H
#define RB_WAV_H

#include "adpcm.h"
#include "format.h"
#include "samples.h"

/* Starts as all zeros. */
typedef struct {
  enum { RB_WAV_AT_START, RB_WAV_IN_CHUNKS, RB_WAV_IN_DATA } place;
  rb_layout layout;
  /* The RIFF chunk's size, less the chunks passed. */
  int64_t riff_left_bytes;
  bool after_odd_chunk;
  bool is_rf64;
  bool length_known;
  uint64_t data_left_bytes;
  /* Has no channels unless the samples are ADPCM. */
  rb_adpcm adpcm;
  /* ADPCM's last block is padded, and the fact chunk says how many frames count. */
  uint64_t left_frames;
  int16_t samples[2 * RB_BLOCK_FRAMES];
} rb_wav;

bool rb_is_wav(const rb_input *input);
rb_step rb_wav_step(rb_wav *wav, rb_file *file);

#endif
