/*
 * The audio core: all that touches a sample on its way to the speaker, and the count of frames that have left.
 *
 * It has an interrupt side and a task side, which may run on different processors. They share only 32-bit words, each
 * with one writer. The interrupt side takes no lock, uses no floating point and does bounded work. Nothing allocates.
 * A frame is two 16-bit samples, left first.
 */
#ifndef RB_AUDIO_CORE_H
#define RB_AUDIO_CORE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The chip's port places the interrupt's code, and the core's memory, in internal RAM. There is no constant data. */
#ifdef ESP_PLATFORM
#include "audio_port.h"
#else
#define RB_IRAM
#define RB_ALLOCATE(bytes) malloc(bytes)
#endif

/* A buffer's interrupt comes when its last frame has entered the I2S FIFO, not when that frame has left the pin. */
#define RB_FIFO_FRAMES 64u
/* An allowance for the DAC's filter, whose delay is not documented. */
#define RB_DAC_DELAY_FRAMES 32u
/* The length of a tone's edges, of the fade after a stop and of a change of gain. */
#define RB_EDGE_FRAMES 128
/* A power of two. A stream starts, and resumes after an underrun, once half of this is there or it has ended. */
#define RB_PCM_FRAMES 8192u
/* A power of two: how many tones and streams can be lined up, or still be on their way to the pin. */
#define RB_SEGMENTS 8u
#define RB_NO_SEGMENT 255u
#define RB_UNITY_GAIN 32768u
/* Added to a gain, silences the output and keeps the gain. */
#define RB_MUTED 0x10000u
#define RB_GAIN_CHANGING 0x20000u
/* Added to the old gain: a new one is in the ring, and leaves unseen if the next interrupt is late. */
#define RB_GAIN_QUEUED 0x40000u
/* The microphone's signal is judged in blocks of this many cycles of the tone. */
#define RB_BLOCK_CYCLES 5u

typedef enum { RB_WAITING, RB_STARTED, RB_FINISHED, RB_STOPPED } rb_phase;

/* Repeated as `Reading` in core.ts. */
typedef enum {
  RB_READ_FRAMES_LEFT,   /* A lower bound, which wraps around. */
  RB_READ_FENCE_PASSED,  /* 1 once the newest fence has been passed. */
  RB_READ_PHASE,         /* Of the newest segment; RB_STOPPED from the call of a stop. */
  RB_READ_PLAYED_FRAMES, /* Its frames that have left: a lower bound until it has finished. */
  RB_READ_UNDERRUNS,     /* Gaps in any playback so far. */
  RB_READ_GAIN,          /* Of the frames that are leaving, or RB_GAIN_CHANGING. See RB_GAIN_QUEUED. */
  RB_READ_HEARD_BLOCKS,  /* Since rb_audio_listen. */
  RB_READ_TONE_ONSET,    /* The first block of the longest run of blocks with the tone. */
  RB_READ_TONE_BLOCKS,   /* The length of that run. */
  RB_READ_LATE_BUFFERS,  /* Buffers so far whose interrupt was merged with a later one. */
  RB_READ_RECORDED_SAMPLES,
  RB_READ_RECORDING_PEAK,
  RB_READ_RECORDING_FAULT,
} rb_reading;

/* Repeated as `SegmentReading` in core.ts. */
typedef enum {
  RB_SEGMENT_PHASE,
  RB_SEGMENT_PLAYED_FRAMES,   /* Those that have left: a lower bound until it has finished. */
  RB_SEGMENT_RENDERED_FRAMES, /* Those that have entered the DMA ring. */
  RB_SEGMENT_UNDERRUNS,
} rb_segment_reading;

typedef _Atomic uint32_t rb_shared;

/* From the task to the interrupt. The serial is odd while the arguments are being written. */
typedef struct {
  rb_shared serial, first, second;
} rb_request;

/* The structures are private; they are here so that the caller can supply the memory. Positions count frames. */

/* One tone, or one stretch of the PCM ring. Segments play in turn, with nothing between them. */
typedef struct {
  /* The task's. A stream has no `tone_step`, and has a `pcm_end` once it is no longer open. */
  uint32_t tone_step, tone_frames;
  rb_shared ending, pcm_end;
  /* The interrupt's, once the segment has been added. */
  rb_shared phase, played, frames, underruns;
  uint32_t begin, end;
  bool eases_in;
} rb_segment;

typedef struct {
  rb_segment segments[RB_SEGMENTS];
  /* These count segments. Those from `retired` up to `current` are rendered, and their frames are leaving. */
  rb_shared added, retired;
  uint32_t seen_added, current;
  rb_shared underruns;
  bool stopped, flowing;
  /* The newest frame, and the straight line that joins silence and sound. */
  int32_t last[2], line_from[2], line_to[2], line_frames;
  rb_shared head, tail;
  int16_t ring[2 * RB_PCM_FRAMES];
} rb_source;

typedef struct {
  rb_shared wanted, leaving;
  uint32_t applied, change_begin, change_end;
  int32_t from, to, ramp_frames;
  bool changing;
} rb_gain;

typedef struct {
  rb_request request;
  rb_shared served, heard_blocks, onset, tone_blocks;
  uint32_t phase, step, block_frames, frames, run;
  int32_t offset;
  int64_t sine_sum, cosine_sum, energy;
} rb_detector;

typedef struct rb_recording rb_recording;

typedef struct {
  uint32_t rate_hz, buffer_frames, buffer_count, last_index;
  /* Where the DMA is at least, and how far a fade or a replayed buffer reaches. */
  uint32_t sent, unsettled_until;
  rb_shared left, late_buffers, events, acknowledged;
  rb_request fence;
  rb_shared fence_passed;
  uint32_t fence_served, fence_position;
  bool fence_awaits_fade;
  /* One turn at half of full scale, and its first point again. */
  int16_t sine[257];
  rb_gain gain;
  rb_detector detector;
  /* The interrupt uses the recording only while both words are set. The second is its own. */
  rb_recording *recording;
  rb_shared is_recording, is_hearing;
  rb_source source;
} rb_audio;

/* Before the DMA starts, at buffer 0, with every buffer silent. False unless there are two buffers or more. */
bool rb_audio_init(rb_audio *audio, uint32_t rate_hz, uint32_t buffer_frames, uint32_t buffer_count);

/* The interrupt side. */

/*
 * `index` is the last buffer that the DMA has finished; `buffers` are all of the ring, in its order. Refills those
 * that were sent since the last call. True if the task should be told, and so on every call until it acknowledges.
 */
bool rb_audio_sent(rb_audio *audio, uint32_t index, int16_t *const *buffers);
/* Frames from the microphone. */
void rb_audio_received(rb_audio *audio, const int16_t *samples, uint32_t frames);

/* The task side. */

/* Call on a notice, before reading. */
void rb_audio_acknowledge(rb_audio *audio);
uint32_t rb_audio_read(const rb_audio *audio, rb_reading reading);
uint32_t rb_segment_read(const rb_audio *audio, uint32_t segment, rb_segment_reading reading);
/*
 * Adds a tone at half of full scale, and returns its segment. With RB_NO_SEGMENT, try again after a notice. There is
 * one when no more than RB_PCM_FRAMES of it are left to render.
 */
uint32_t rb_audio_play_tone(rb_audio *audio, uint32_t frequency_hz, uint32_t frames);
/* Ends a segment early, with a fade: a tone at once, and a stream after the frames that have been written. */
void rb_audio_pause(rb_audio *audio, uint32_t segment);
/*
 * Gives a segment back, which every one must be. What is left of it is faded out or skipped. Frames that are already
 * in the DMA ring still leave.
 */
void rb_audio_drop(rb_audio *audio, uint32_t segment);
/* Drops every segment. */
void rb_audio_stop(rb_audio *audio);
/* Up to RB_UNITY_GAIN, with or without RB_MUTED. It acts ahead of the DMA ring. */
void rb_audio_set_gain(rb_audio *audio, uint32_t gain);
/*
 * Replaces the fence. It is passed once all that was written before this call has left, with any fade or change of
 * gain, and `clocked_frames` have been clocked after this call.
 */
void rb_audio_fence(rb_audio *audio, uint32_t clocked_frames);
/* Starts afresh to look for a tone in the microphone's signal. 0 stops. */
void rb_audio_listen(rb_audio *audio, uint32_t frequency_hz);

/*
 * Adds a stream, as rb_audio_play_tone adds a tone. The one before must have ended, and its room comes free with a
 * notice. `eases_in` leads up to the first frame from silence, for a stream that was paused.
 */
uint32_t rb_pcm_begin(rb_audio *audio, bool eases_in);
/* In frames. There is a notice whenever playing leaves a quarter of the ring free. */
uint32_t rb_pcm_room(const rb_audio *audio);
/* At the output's rate. Returns how many frames fitted. */
uint32_t rb_pcm_write(rb_audio *audio, const int16_t *samples, uint32_t frames);
/* No more will be written: the stream finishes when its last frame has left. */
void rb_pcm_end(rb_audio *audio, uint32_t segment);

#endif
