import { profileSchema } from "../../drivers/profile.js";
import { allowed, code, table, whenAbsent } from "./tables.js";

/** A table for each object in the schema. One that occurs in several places is shown once. */
export function profileReference() {
  const sections = [];
  const pathOf = new Map();

  function describe(path, schema) {
    const shape = JSON.stringify(schema.properties);
    if (pathOf.has(shape)) return pathOf.get(shape);
    pathOf.set(shape, path);
    const at = sections.push("") - 1;
    const rows = Object.entries(schema.properties)
      .filter(([name]) => name !== "$schema")
      .map(([name, key]) => {
        const inner = [key, key.additionalProperties, key.items].find((each) => each?.properties);
        const shownAt = inner && describe(path ? `${path}.${name}` : name, inner);
        const sort = inner === key ? "object" : key.items ? "list" : "by name";
        const values = inner ? `[${sort}](#${shownAt.replaceAll(".", "")})` : allowed(key);
        return [code(name), values, whenAbsent(schema, name), key.description];
      });
    const heading = !path
      ? "## The top level"
      : `${path.includes(".") ? "###" : "##"} ${code(path)}`;
    sections[at] = `${heading}\n\n${table(["Key", "Values", "Default", "Meaning"], rows)}`;
    return path;
  }

  describe("", profileSchema());
  return sections.join("\n\n");
}
