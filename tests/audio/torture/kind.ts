import { judgeClaim, judgeStatus } from "./claims.js";
import {
  causes,
  hadFault,
  judgeStop,
  judgeWrites,
  mayFollowUnseen,
  unseenPlaces,
} from "./conduct.js";
import { physicalMs } from "./deadline.js";
import { drawBoard, tools } from "./draw.js";
import { lies } from "./lies.js";
import { trace, watch } from "./record.js";

export const audio = {
  drawBoard,
  tools,
  faults: {
    codec_reset: { onBus: true },
    dma_stall: { longShare: 0.5, favoured: true },
    dma_late_interrupt: { longShare: 0.7, favoured: true },
    speaker_open: { longShare: 0.7 },
    microphone_dead: { longShare: 0.7 },
  },
  watch,
  trace,
  resourceOf: () => "audio",
  hasSensor: () => true,
  evidenceKinds({ tool }, profile) {
    if (tool === "record_audio") return ["microphone"];
    const kinds = ["dma_drain"];
    if (profile.audio.codec !== "none" && /^se/.test(tool)) kinds.push("register_readback");
    if (profile.audio.microphone && tool === "self_test") kinds.push("microphone");
    return kinds;
  },
  judgeClaim,
  judgeStatus,
  physicalMs,
  hadFault,
  causes,
  judgeStop,
  unseenPlaces,
  mayFollowUnseen,
  rules: [judgeWrites],
  lies,
};
