/**
 * What each kind of device brings to the run. Every member is optional for a kind without tools.
 *
 * Drawing:
 * - `drawBoard(dice, board)` varies its keys in a profile. `drawHouse` adds its parts to some.
 * - `tools`: by name, `{ weight(dice, profile), draw(dice, profile, clips), isStop?(args) }`.
 * - `faults`: by name, `{ longShare?, longMs?, onBus?, favoured?, gapMs?, apply?(board, dice) }`. One with
 *   `apply` is the kind's own; it returns what ends it. The others are the models'.
 * - `meddle(dice, board)` may do something physical between calls, and returns its name if so.
 * - `ambush(dice, record, profile)` may return `{ fault, lastsMs, quietMs }` at a moment that chance
 *   alone would seldom hit. The fault begins at once, and no call is sent for `quietMs`.
 *
 * Recording:
 * - `watch(record, board)` adds its histories to the record, and `trace(record, add)` words them.
 *
 * Judging, from the requests, the replies and the record alone:
 * - `resourceOf(call, profile)` names the queue that a call waits in.
 * - `evidenceKinds(call, profile)` and `hasSensor(call, profile, claim)` say what success must
 *   show.
 * - `judgeClaim(judge, claim)` and `judgeStatus(judge, claim, status)` compare words with physics.
 * - `physicalMs(judge, claim)` is the most that the hardware can need.
 * - `hadFault(judge, claim)`, and `causes` by error code, find the reason for an error.
 * - `judgeStop(judge, subject, dueMs)` checks that a stop has taken effect.
 * - `unseenPlaces(judge, sentMs)`, `mayFollowUnseen(judge, call, span)` and
 *   `confirmsOwnStop(judge, call, span)` allow for actions that the device starts by itself.
 * - `rules` hold for the whole episode, and `lies` show that the judge can fail.
 */
import { audio } from "../audio/torture/kind.js";
import { button } from "../button/torture/kind.js";
import { cover } from "../cover/torture/kind.js";
import { input } from "../input/torture/kind.js";
import { journal } from "../journal/torture/kind.js";
import { light } from "../light/torture/kind.js";
import { power } from "../power/torture/kind.js";
import { load } from "../relay/torture/loads.js";
import { sensor } from "../sensor/torture/kind.js";
import { relay } from "../relay/torture/kind.js";
import { servo } from "../servo/torture/kind.js";

export const KINDS = [
  audio,
  power,
  relay,
  servo,
  button,
  sensor,
  input,
  load,
  light,
  cover,
  journal,
];
