#include "playlist.h"

#define JUDGED_BYTES 32
#define ASCII_UNITS 7
#define MAX_UNITS (1024 * 1024)
#define BYTE_ORDER_MARK 0xFEFF

static size_t unit_bytes(rb_text_encoding encoding) { return encoding == RB_BYTES ? 1 : 2; }

static uint32_t unit_at(const uint8_t *at, rb_text_encoding encoding) {
  return rb_unsigned(at, unit_bytes(encoding), encoding == RB_UTF16_BE);
}

static bool reads_as_text(const rb_input *input, rb_text_encoding encoding, size_t mark_bytes, bool is_labelled) {
  size_t size = unit_bytes(encoding), count = 0;
  for (size_t at = mark_bytes; at + size <= rb_available(input) && at < JUDGED_BYTES; at += size, count++) {
    uint32_t unit = unit_at(rb_peek(input) + at, encoding);
    if (unit < ' ' && unit != '\t' && unit != '\r' && unit != '\n') return false;
    /* With no mark, only the zeros of ASCII show UTF-16. */
    bool may_be_any = is_labelled && (encoding == RB_BYTES || mark_bytes > 0);
    if (unit > '~' && count < ASCII_UNITS && !may_be_any) return false;
  }
  return count > 0 || mark_bytes > 0;
}

rb_text_encoding rb_text_encoding_of(const rb_input *input, bool is_labelled) {
  if (rb_has_text(input, 0, "\xFF\xFE")) return reads_as_text(input, RB_UTF16_LE, 2, is_labelled) ? RB_UTF16_LE : RB_NOT_TEXT;
  if (rb_has_text(input, 0, "\xFE\xFF")) return reads_as_text(input, RB_UTF16_BE, 2, is_labelled) ? RB_UTF16_BE : RB_NOT_TEXT;
  if (reads_as_text(input, RB_BYTES, rb_has_text(input, 0, "\xEF\xBB\xBF") ? 3 : 0, is_labelled)) return RB_BYTES;
  if (reads_as_text(input, RB_UTF16_LE, 0, is_labelled)) return RB_UTF16_LE;
  return reads_as_text(input, RB_UTF16_BE, 0, is_labelled) ? RB_UTF16_BE : RB_NOT_TEXT;
}

typedef struct {
  const uint16_t *at, *end;
} text;

/* In any case. `word` is in lower case. */
static bool begins_with(text line, const char *word) {
  for (; *word; word++, line.at++) {
    if (line.at == line.end || (*line.at >= 'A' && *line.at <= 'Z' ? *line.at + 32 : *line.at) != *word) return false;
  }
  return true;
}

static bool is_blank(uint32_t unit) { return unit <= ' ' || unit == BYTE_ORDER_MARK; }

static text trimmed(text line) {
  if (line.end - line.at >= 3 && line.at[0] == 0xEF && line.at[1] == 0xBB && line.at[2] == 0xBF) line.at += 3;
  while (line.at < line.end && is_blank(*line.at)) line.at++;
  while (line.at < line.end && is_blank(line.end[-1])) line.end--;
  return line;
}

static text unquoted(text link) {
  bool is_quoted = link.end - link.at >= 2 && (*link.at == '"' || *link.at == '\'') && link.end[-1] == *link.at;
  return is_quoted ? (text){link.at + 1, link.end - 1} : link;
}

static bool is_utf8(text line) {
  while (line.at < line.end) {
    uint32_t first = *line.at++;
    if (first > 0xF4 || (first >= 0x80 && first < 0xC2)) return false;
    for (int more = first < 0x80 ? 0 : first < 0xE0 ? 1 : first < 0xF0 ? 2 : 3; more > 0; more--) {
      if (line.at == line.end || *line.at++ >> 6 != 2) return false;
    }
  }
  return true;
}

/* Windows-1252 is Latin-1 but for these. */
static uint32_t from_western(uint32_t byte) {
  static const uint16_t signs[32] = {
      0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160, 0x2039, 0x0152, 0x008D,
      0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A,
      0x0153, 0x009D, 0x017E, 0x0178,
  };
  return byte >= 0x80 && byte < 0xA0 ? signs[byte - 0x80] : byte;
}

static char *put_byte(char *out, uint32_t byte) {
  if (byte >= ' ' && byte <= '~') return *out = (char)byte, out + 1;
  out[0] = '%';
  out[1] = "0123456789ABCDEF"[byte >> 4 & 15];
  out[2] = "0123456789ABCDEF"[byte & 15];
  return out + 3;
}

static char *put_character(char *out, uint32_t code) {
  int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out = put_byte(out, more ? (0xFF80 >> more & 0xFF) | code >> 6 * more : code);
  while (more--) out = put_byte(out, 0x80 | (code >> 6 * more & 63));
  return out;
}

static void keep_link(rb_playlist *playlist, text link) {
  bool is_bytes = playlist->encoding == RB_BYTES, is_encoded = is_bytes && is_utf8(link);
  char *out = playlist->link;
  while (link.at < link.end && out < playlist->link + RB_LINK_CHARS) {
    uint32_t code = *link.at++;
    if (code >> 10 == 0x36 && link.at < link.end && *link.at >> 10 == 0x37) {
      code = 0x10000 + ((code & 1023) << 10 | (*link.at++ & 1023));
    }
    out = is_encoded ? put_byte(out, code) : put_character(out, is_bytes ? from_western(code) : code);
  }
  *out = 0;
}

/* The value of `FileN=`, or nothing. */
static text pls_entry(text line) {
  text nothing = {line.end, line.end};
  if (!begins_with(line, "file")) return nothing;
  for (line.at += 4; line.at < line.end && *line.at != '='; line.at++) {
    if (*line.at != ' ' && (*line.at < '0' || *line.at > '9')) return nothing;
  }
  return line.at == line.end ? nothing : trimmed((text){line.at + 1, line.end});
}

/* By the first line that is not blank or a comment. */
static const char *choose_kind(rb_playlist *playlist, text line) {
  if (begins_with(line, "<asx") || begins_with(line, "[reference]")) return "the reply is an ASX playlist, not M3U or PLS";
  bool is_markup = *line.at == '<' || *line.at == '{';
  if (begins_with(line, "[playlist]") || pls_entry(line).at < line.end) playlist->kind = RB_PLS;
  else if (begins_with(line, "#extm3u") || begins_with(line, "#extinf")) playlist->kind = RB_M3U;
  else if (*line.at == '#' || *line.at == ';') return NULL;
  else if (begins_with(line, "http://") || begins_with(line, "https://")) playlist->kind = RB_M3U;
  else if (playlist->is_labelled && !is_markup) playlist->kind = RB_M3U;
  else return "the reply is text, such as an HTML page, not audio or an M3U or PLS playlist";
  return NULL;
}

static rb_step read_line(rb_playlist *playlist, rb_file *file) {
  text line = trimmed((text){playlist->line, playlist->line + playlist->line_units});
  playlist->line_units = 0;
  if (line.at == line.end) return RB_ADVANCED;
  const char *refusal = playlist->kind == RB_UNKNOWN_LIST ? choose_kind(playlist, line) : NULL;
  if (begins_with(line, "#ext-x-")) refusal = "the reply is an HLS playlist, whose segments cannot be played";
  if (refusal) return rb_fail(file, "unsupported_format", refusal);
  if (playlist->kind == RB_PLS) line = pls_entry(line);
  line = unquoted(line);
  if (playlist->kind == RB_UNKNOWN_LIST || line.at == line.end || *line.at == '#') return RB_ADVANCED;
  playlist->has_more = playlist->link[0] != 0;
  if (playlist->has_more) return RB_FILE_ENDS;
  if (playlist->entries_to_skip > 0) playlist->entries_to_skip--;
  else keep_link(playlist, line);
  return RB_ADVANCED;
}

static rb_step finish(rb_playlist *playlist, rb_file *file) {
  if (read_line(playlist, file) == RB_FILE_ENDS || playlist->link[0]) return RB_FILE_ENDS;
  if (playlist->kind == RB_UNKNOWN_LIST) return rb_fail(file, "unsupported_format", "the reply is text, not audio");
  return rb_fail(file, "bad_playlist", "the playlist has no entry to play");
}

rb_step rb_playlist_step(rb_playlist *playlist, rb_file *file) {
  rb_input *input = &file->input;
  size_t size = unit_bytes(playlist->encoding), most = sizeof playlist->line / sizeof *playlist->line;
  while (rb_available(input) >= size) {
    if (playlist->read_units++ == MAX_UNITS) return rb_fail(file, "bad_playlist", "the playlist is over a million characters long");
    uint32_t unit = unit_at(rb_peek(input), playlist->encoding);
    input->start += size;
    if (unit == '\r' || unit == '\n') return read_line(playlist, file);
    if (playlist->line_units < most) playlist->line[playlist->line_units++] = (uint16_t)unit;
    /* A page that is all one line need not be read to its end. */
    else if (playlist->kind == RB_UNKNOWN_LIST) return finish(playlist, file);
  }
  return input->ended ? finish(playlist, file) : RB_NEEDS_BYTES;
}
