import { listParts } from "../../drivers/core/parts.js";
import type { Board } from "./board.js";
import { ABOUT_FORMAT, hashInTopic, type About } from "./topics.js";

const MAX_DESCRIPTION_CHARS = 400;

export function aboutOf({ context, tokens, version }: Board, name: string): About {
  const { profile, tools } = context;
  const { relays, servos, covers, lights, inputs, sensors } = profile;
  const { parts } = tools;
  const described = [relays, servos, covers, lights, inputs, sensors].flatMap((kind) =>
    Object.keys(kind).flatMap((part) =>
      kind[part].description && parts.includes(part) ? { name: part, profile: kind[part] } : [],
    ),
  );
  return {
    format: ABOUT_FORMAT,
    name,
    board: profile.name,
    description: (profile.description ?? "").slice(0, MAX_DESCRIPTION_CHARS),
    firmware: version,
    parts,
    notes: listParts(described),
    tools: tools.list.map((tool) => tool.name),
    // A token is random, so its hash gives it away to nobody.
    tokens: tokens.list.map(({ hash, parts: only }) => ({ hash: hashInTopic(hash!), only })),
  };
}
