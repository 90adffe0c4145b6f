import { loadProfile } from "../../hosts/node/load-profile.js";
import { startVirtualDevice } from "../../hosts/node/testing.js";
import { allowed, code, table, whenAbsent } from "./tables.js";

/** From what a device with every tool really lists. */
export async function toolReference() {
  const house = loadProfile("virtual-house");
  const board = { ...house, audio: { ...house.audio, recording: true } };
  const { client, clock } = await startVirtualDevice({ board });
  const { tools } = await clock.until(client.request("tools/list"));
  return tools
    .flatMap(({ name, description, inputSchema }) => [
      `## \`${name}\``,
      description,
      ...argumentTable(name, inputSchema),
    ])
    .join("\n\n");
}

function argumentTable(tool, schema) {
  const rows = Object.entries(schema.properties)
    .filter(([name]) => !["wait", "request_id"].includes(name) || tool === "get_action")
    .map(([name, argument]) => [
      code(name),
      allowed(argument),
      whenAbsent(schema, name),
      argument.description.replace(/ \([^(]*\)$/, ""),
    ]);
  return rows.length > 0 ? [table(["Argument", "Values", "Default", "Meaning"], rows)] : [];
}
