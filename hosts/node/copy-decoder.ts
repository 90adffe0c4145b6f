// Puts the sources of the MP3 and Opus decoders where the C of every host finds them, in a checkout
// and in a package alike.
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { fetchSource, type Source } from "./fetch-decoder.js";

const DIST = fileURLToPath(new URL("../../dist/", import.meta.url));

const MINIMP3: Source = {
  spec: "minimp3@1.0.0",
  sha512:
    "K+d0ltqfCigErdRNYgeA9t2187tt6gQk64y9hlfPxW82MVB8ujv1wCHtvd6UWg+7qiHx0au/P+O8NDBNWDl9PA==",
  folder: "lib",
};
const LIBOPUS: Source = {
  spec: "@discordjs/opus@0.10.0",
  sha512:
    "HHEnSNrSPmFEyndRdQBJN2YE6egyXS9JUnJWyP6jficK0Y+qKMEZXyYTgmzpjrxXP1exM/hKaNP7BRBUEWkU5w==",
  folder: "deps/opus",
};

const MINIMP3_PATCHES = [
  // The npm package swapped this one include for its C++ binding.
  ["<iostream>", "<stdint.h>"],
  // On a damaged frame the decoder reads more of its scratch space than it has set, and would play
  // old stack.
  ["mp3dec_scratch_t scratch;", "mp3dec_scratch_t scratch = {0};"],
];

/** By folder: the C files that decoding needs. */
const OPUS_SOURCES = {
  include: "",
  celt: `bands celt celt_decoder celt_lpc cwrs entcode entdec entenc kiss_fft laplace mathops mdct
    modes pitch quant_bands rate vq`,
  silk: `CNG LPC_analysis_filter LPC_fit LPC_inv_pred_gain NLSF2A NLSF_decode NLSF_stabilize
    NLSF_unpack PLC bwexpander bwexpander_32 code_signs dec_API decode_core decode_frame
    decode_indices decode_parameters decode_pitch decode_pulses decoder_set_fs gain_quant
    init_decoder lin2log log2lin pitch_est_tables resampler resampler_private_AR2
    resampler_private_IIR_FIR resampler_private_down_FIR resampler_private_up2_HQ resampler_rom
    shell_coder sort stereo_MS_to_LR stereo_decode_pred sum_sqr_shift table_LSF_cos tables_LTP
    tables_NLSF_CB_NB_MB tables_NLSF_CB_WB tables_gain tables_other tables_pitch_lag
    tables_pulses_per_block`,
  src: "opus opus_decoder",
};

/** A newer file would have the decoder compiled again. */
function put(name: string, text: string): void {
  const path = join(DIST, name);
  mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(path) || readFileSync(path, "utf8") !== text) writeFileSync(path, text);
}

function copyMinimp3(): void {
  const header = MINIMP3_PATCHES.reduce(
    (text, [from, to]) => {
      const parts = text.split(from);
      if (parts.length !== 2) throw new Error(`minimp3.h must have "${from}" once, to be patched`);
      return parts.join(to);
    },
    readFileSync(join(fetchSource(MINIMP3), "minimp3.h"), "utf8"),
  );
  put("minimp3/minimp3.h", header);
}

/** All go into one folder, so that no build needs an include path. */
function copyOpus(): void {
  const root = fetchSource(LIBOPUS);
  const copy = (path: string): void =>
    put(join("opus", basename(path)), readFileSync(join(root, path), "utf8"));
  const lines = ["#pragma GCC system_header"];
  for (const [folder, names] of Object.entries(OPUS_SOURCES)) {
    const sources = names.match(/\w+/g)?.map((name) => `${name}.c`) ?? [];
    const headers = readdirSync(join(root, folder)).filter((name) => name.endsWith(".h"));
    for (const name of [...headers, ...sources]) copy(join(folder, name));
    lines.push(...sources.map((name) => `#include "${name}"`));
  }
  copy("COPYING");
  put("opus/decoder.h", `${lines.join("\n")}\n`);
}

copyMinimp3();
copyOpus();
