/* Finds one entry of an M3U or PLS playlist, in UTF-8, UTF-16 or Windows' Western code page, with any line ends. */
#ifndef RB_PLAYLIST_H
#define RB_PLAYLIST_H

#include "format.h"

/* More than a URL may have, so that one which is cut here is refused as too long. */
#define RB_LINK_CHARS 2100

typedef enum { RB_NOT_TEXT, RB_BYTES, RB_UTF16_LE, RB_UTF16_BE } rb_text_encoding;

/* Starts as all zeros, but for the first three. */
typedef struct {
  rb_text_encoding encoding;
  /* The server or the URL calls it a playlist, so it may begin with a relative link. */
  bool is_labelled;
  uint32_t entries_to_skip;
  /* The entry, once it is found: ASCII, with all else percent-encoded as UTF-8. */
  char link[RB_LINK_CHARS + 16];
  bool has_more;
  /* The rest is private. */
  enum { RB_UNKNOWN_LIST, RB_M3U, RB_PLS } kind;
  uint32_t read_units;
  size_t line_units;
  uint16_t line[RB_LINK_CHARS + 16];
} rb_playlist;

/* By the first bytes. Without `is_labelled`, the first few must be ASCII. */
rb_text_encoding rb_text_encoding_of(const rb_input *input, bool is_labelled);

/* It ends with a link or a problem. Text that is no playlist is a problem. */
rb_step rb_playlist_step(rb_playlist *playlist, rb_file *file);

#endif
