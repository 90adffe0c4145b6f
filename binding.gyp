{
  "targets": [
    {
      "target_name": "readback",
      "sources": [
        "drivers/audio/native/audio_core.c",
        "drivers/audio/native/audio_detector.c",
        "drivers/audio/native/audio_gain.c",
        "drivers/audio/native/audio_recorder.c",
        "drivers/audio/native/audio_segments.c",
        "drivers/audio/native/recording.c",
        "drivers/audio/native/audio_source.c",
        "drivers/audio/native/napi_core.c",
        "drivers/io/native/napi_limits.c",
        "drivers/io/native/time_limits.c",
        "drivers/audio/stream/native/adpcm.c",
        "drivers/audio/stream/native/flac.c",
        "drivers/audio/stream/native/flac_frame.c",
        "drivers/audio/stream/native/l16.c",
        "drivers/audio/stream/native/mp3.c",
        "drivers/audio/stream/native/napi_stream.c",
        "drivers/audio/stream/native/ogg.c",
        "drivers/audio/stream/native/ogg_opus.c",
        "drivers/audio/stream/native/opus_library.c",
        "drivers/audio/stream/native/playlist.c",
        "drivers/audio/stream/native/resampler.c",
        "drivers/audio/stream/native/samples.c",
        "drivers/audio/stream/native/stream.c",
        "drivers/audio/stream/native/wav.c",
        "mcp/scanner/native/framing.c",
        "mcp/scanner/native/json_screen.c",
        "mcp/scanner/native/napi_scanner.c",
        "mcp/scanner/native/unmask.c",
        "drivers/journal/native/napi_records.c",
        "drivers/journal/native/records.c"
      ],
      "include_dirs": ["drivers/audio/native"],
      "defines": ["NAPI_VERSION=8"],
      "cflags": ["-Wall", "-Wextra"]
    }
  ]
}
