import type { Actions } from "../../drivers/action/actions.js";
import { HISTORY_ENTRIES } from "../../drivers/action/history.js";
import type { Outcome } from "../../drivers/action/outcome.js";
import type { Log } from "../../drivers/errors.js";
import type { Tool, ToolResult } from "../protocol/tool.js";
import { WAIT } from "./acting-tool.js";
import { envelopeResult, envelopeSchema } from "./envelope.js";
import { checkArguments, inputSchema } from "./parameters.js";

const NAME = "get_action";
const PARAMETERS = {
  action_id: { type: "string", maxLength: 40, description: "From an earlier result" },
  wait: { ...WAIT, description: "false answers at once: accepted, if the action has not ended" },
} as const;

export function getAction(actions: Actions, log: Log): Tool {
  const refuse = (code: string, message: string): ToolResult => envelopeResult(actions.refuse(NAME, code, message));
  return {
    name: NAME,
    refuse,
    describe: () => ({
      title: "Get an action's outcome",
      description:
        "Gives the outcome of an earlier action, and waits for its end. For a playback that was answered when it " +
        "started, it tells how the playback ended. The evidence is from when the action ended and does not prove " +
        `that it still holds. At most ${HISTORY_ENTRIES} outcomes are kept, and none across a restart.`,
      inputSchema: inputSchema(PARAMETERS),
      outputSchema: envelopeSchema(),
      annotations: { readOnlyHint: true, openWorldHint: false },
    }),
    call(given, call) {
      const args = checkArguments(PARAMETERS, given);
      const onOutcome = (outcome: Outcome): void => {
        log(`${NAME}: ${outcome.envelope.status}`);
        call.respond(envelopeResult(outcome));
      };
      if (typeof args === "string") call.respond(refuse("bad_argument", args));
      else if (args.wait) return actions.follow(args.action_id, { onOutcome, onProgress: call.progress.bind(call) });
      else onOutcome(actions.find(args.action_id));
      return undefined;
    },
  };
}
