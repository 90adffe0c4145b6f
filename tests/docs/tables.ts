export function table(heads, rows) {
  return [heads, heads.map(() => "---"), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`)
    .join("\n");
}

export const code = (value) => `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;

/** What a JSON Schema allows, in a few words. */
export function allowed(schema) {
  const type = [schema.type].flat()[0];
  if (schema.enum) return schema.enum.map(code).join(", ");
  if (schema.maxLength) return `up to ${schema.maxLength} characters`;
  if (schema.minimum > -1e9) return `${type}, ${schema.minimum} to ${schema.maximum}`;
  return { array: "list", string: "text" }[type] ?? type;
}

export function whenAbsent(parent, name) {
  const schema = parent.properties[name];
  if (parent.required?.includes(name)) return "required";
  return schema.default === undefined || typeof schema.default === "object"
    ? ""
    : code(schema.default);
}
