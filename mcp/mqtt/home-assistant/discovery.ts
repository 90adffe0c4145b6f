import type { Board } from "../board.js";
import { ROOT } from "../topics.js";
import type { EntityKind } from "./entities.js";

/** A part's name may have a dot, which an object id may not. */
function objectId({ id }: EntityKind, name: string): string {
  return `${id}_${name.replace(".", "--")}`;
}

export function configTopic(prefix: string, board: string, kind: EntityKind, name: string): string {
  return `${prefix}/${kind.component}/${board}/${objectId(kind, name)}/config`;
}

/** In a topic, `~` stands for the value of the key `~`. */
export function configOf(
  { context, version }: Board,
  board: string,
  kind: EntityKind,
  name: string,
): string {
  return JSON.stringify({
    "~": `${ROOT}/${board}`,
    name: name.replace(/[._]/g, " "),
    unique_id: `${ROOT}/${board}/${objectId(kind, name)}`,
    availability_topic: "~/status",
    state_topic: kind.states && `~/state/${kind.id}/${name}`,
    command_topic: kind.call && `~/set/${kind.id}/${name}`,
    ...kind.config?.(name, context),
    device: {
      identifiers: [`${ROOT}/${board}`],
      name: board,
      model: context.profile.name,
      sw_version: version,
    },
    origin: { name: "Readback", sw_version: version },
  });
}
