/**
 * What programs can depend on, flattened to lines. A release's lines must all be there in every
 * later version.
 */
import { execFileSync } from "../support/blocking.js";

const WORDS = ["description", "title", "$comment", "patternErrorMessage"];

/**
 * Each key with its type, range, choices and default. What is required is kept apart, since less
 * may be required.
 */
export function schemaLines(schema, path) {
  const {
    properties = {},
    items,
    additionalProperties,
    required = [],
    enum: choices = [],
  } = schema;
  const facts = Object.entries(schema).filter(
    ([key, value]) => typeof value !== "object" && !WORDS.includes(key),
  );
  return [
    ...facts.flatMap(([key, value]) =>
      value === undefined ? [] : `${path}: ${key} ${String(value as number | string)}`,
    ),
    ...choices.map((choice) => `${path}: may be ${choice}`),
    ...Object.entries(properties).flatMap(([name, inner]) => [
      ...(required.includes(name) ? [] : [`${path}.${name}: optional`]),
      ...schemaLines(inner, `${path}.${name}`),
    ]),
    ...[items, additionalProperties].flatMap((inner) =>
      inner ? schemaLines(inner, `${path}.*`) : [],
    ),
  ];
}

/** Each command with its flags. `command` starts `readback`. */
export function commandLines([program, ...start]) {
  const help = (...words) =>
    execFileSync(program, [...start, ...words, "--help"], { encoding: "utf8" });
  const names = [
    ...help()
      .split("Commands:")[1]
      .matchAll(/^ {2}([a-z]+) /gm),
  ].map(([, name]) => name);
  return names
    .filter((name) => name !== "help")
    .flatMap((name) =>
      [...help(name).matchAll(/^ {2}(?:-\w, )?(--[\w-]+)/gm)].map(([, flag]) => `${name} ${flag}`),
    );
}
