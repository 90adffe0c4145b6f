// Puts the MP3 decoder's header where the C sources of every host find it, in a checkout and in a
// package alike.
import { mkdirSync, writeFileSync } from "node:fs";
import { fetchDecoderHeader } from "./fetch-decoder.js";

const folder = new URL("../../dist/minimp3/", import.meta.url);
const copy = new URL("minimp3.h", folder);
const PATCHES = [
  // The npm package swapped this one include for its C++ binding.
  ["<iostream>", "<stdint.h>"],
  // On a damaged frame the decoder reads more of its scratch space than it has set, and would play
  // old stack.
  ["mp3dec_scratch_t scratch;", "mp3dec_scratch_t scratch = {0};"],
];

const header = PATCHES.reduce((text, [from, to]) => {
  const parts = text.split(from);
  if (parts.length !== 2) throw new Error(`minimp3.h must have "${from}" once, to be patched`);
  return parts.join(to);
}, fetchDecoderHeader());
mkdirSync(folder, { recursive: true });
writeFileSync(copy, header);
