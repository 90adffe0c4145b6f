/** The reference part of docs/tools.md, from what the device really lists. */
export function toolReference(tools) {
  return tools
    .map(({ name, description, inputSchema }) =>
      [`### \`${name}\``, description, argumentTable(name, inputSchema)]
        .filter(Boolean)
        .join("\n\n"),
    )
    .join("\n\n");
}

function argumentTable(tool, { properties, required }) {
  const rows = Object.entries(properties)
    .filter(([name]) => !["wait", "request_id"].includes(name) || tool === "get_action")
    .map(([name, schema]) => {
      const absent = required.includes(name)
        ? "required"
        : "default" in schema
          ? `\`${String(schema.default)}\``
          : "optional";
      return `| \`${name}\` | ${allowed(schema)} | ${absent} | ${schema.description.replace(/ \([^(]*\)$/, "")} |`;
    });
  return (
    rows.length > 0 &&
    ["| Argument | Values | Default | |", "| --- | --- | --- | --- |", ...rows].join("\n")
  );
}

function allowed(schema) {
  if (schema.enum) return schema.enum.map((choice) => `\`${choice}\``).join(", ");
  if (schema.maxLength) return `up to ${schema.maxLength} characters`;
  return schema.type === "boolean"
    ? "boolean"
    : `${schema.type}, ${schema.minimum} to ${schema.maximum}`;
}
