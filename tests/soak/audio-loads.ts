/** Radio, queues and announcements, in every format, over HTTP and HTTPS. */
import { times } from "./boards.js";
import { listen, speakerThen } from "./loads.js";

const CLIPS = ["flac", "opus", "adpcm", "l16", "slow", "missing"];
const LONGEST_URL_CHARS = 2000;

/** Every URL is new, and some are as long as one may be. */
function urlOf({ scene, dice }, path) {
  const url = `${dice.pick(...scene.audio.bases)}/${path}?${scene.unique()}`;
  return dice.chance(0.3) ? url.padEnd(LONGEST_URL_CHARS, "x") : url;
}

function addClip(turn, mode) {
  const { scene, client, dice } = turn;
  if (dice.chance(0.2))
    return client.call("play_tone", { frequency_hz: 880, duration_ms: 200, mode, wait: false });
  const url = dice.chance(0.15) ? scene.audio.redirectTo("long") : urlOf(turn, dice.pick(...CLIPS));
  return client.call("play_audio", { url, mode, wait: false });
}

export const AUDIO_LOADS = {
  "a station that drops, from its playlist": {
    weight: 3,
    run: speakerThen((turn) => listen(turn, urlOf(turn, "playlist"), 2000)),
  },
  "announcements over a station": {
    weight: 4,
    run: speakerThen(async (turn) => {
      await listen(turn, urlOf(turn, "radio"), 100);
      await Promise.all(
        times(3, () => addClip(turn, turn.dice.pick("announce", "announce", "queue"))),
      );
      await listen(turn, undefined, 1500);
    }),
  },
  "a recording": {
    weight: 2,
    suits: (_, { audio }) => audio.recording,
    run: ({ client, dice }) =>
      client.call("record_audio", { duration_ms: dice.pick(50, 700, 1500) }),
  },
  "a full queue of clips": {
    weight: 2,
    run: speakerThen(async (turn) => {
      for (let count = 0; count < 20; count++) await addClip(turn, "queue");
      await listen(turn, undefined, 1500);
    }),
  },
};
