import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import {
  getNodeValue,
  type JSONVisitor,
  parseTree,
  printParseErrorCode,
  visit,
} from "jsonc-parser";
import { type Profile, resolveProfile } from "../../drivers/profile.js";
import { withRing } from "../shared/ring.js";
import { packageRoot } from "./package-root.js";

const BOARD_FOLDERS = { virtual: "hosts/virtual-board/boards", esp32s3: "hosts/esp32s3/boards" };

/**
 * The files of the profiles that come with the package, by name: all of them, or those of one kind.
 */
export function shippedProfiles(kind?: keyof typeof BOARD_FOLDERS): Map<string, string> {
  const folders = (kind ? [BOARD_FOLDERS[kind]] : Object.values(BOARD_FOLDERS)).map((at) =>
    join(packageRoot, at),
  );
  const files = folders.flatMap((folder) => readdirSync(folder).map((file) => join(folder, file)));
  return new Map(
    files.filter((file) => file.endsWith(".json")).map((file) => [basename(file, ".json"), file]),
  );
}

/**
 * Reads and checks a shipped profile, a user's file, or a profile given as an object.
 *
 * @example loadProfile("virtual", { dma: "480x8" })
 */
export function loadProfile(board: string | object, { dma }: { dma?: string } = {}): Profile {
  const profile = typeof board === "string" ? readProfile(board) : resolveProfile(board, "board");
  return dma === undefined ? profile : withRing(profile, dma);
}

function readProfile(nameOrFile: string): Profile {
  const { value, file } = readProfileAsTyped(nameOrFile);
  return resolveProfile(value, file);
}

/** Parsed, but not checked, and with no default filled in. */
export function readProfileAsTyped(nameOrFile: string): { value: unknown; file: string } {
  const shipped = shippedProfiles();
  const file = shipped.get(nameOrFile) ?? nameOrFile;
  if (!existsSync(file)) {
    const names = [...shipped.keys()].join(", ");
    throw new Error(
      `no board is named "${nameOrFile}" and there is no file ${resolve(file)}. The boards are: ${names}`,
    );
  }
  return { value: parseJson(readText(file), file), file };
}

function readText(file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (thrown) {
    throw new Error(`${file}: cannot be read as UTF-8 text: ${(thrown as Error).message}`);
  }
}

/**
 * JSON with comments and trailing commas. A key given twice is refused, since either value may be
 * the one meant.
 */
function parseJson(text: string, file: string): unknown {
  if (text.trim() === "") throw new Error(`${file}: is empty`);
  const refuse = (line: number, column: number, reason: string): never => {
    throw new Error(`${file}:${line + 1}:${column + 1}: ${reason}`);
  };
  const openObjects: Set<string>[] = [];
  const visitor: JSONVisitor = {
    onObjectBegin: () => void openObjects.push(new Set()),
    onObjectEnd: () => void openObjects.pop(),
    onObjectProperty(key, _offset, _length, line, column, path) {
      const keys = openObjects.at(-1)!;
      if (keys.has(key))
        refuse(line, column, `${[...path(), key].join(".")}: this key is given twice`);
      keys.add(key);
    },
    onError: (code, offset, length, line, column) =>
      refuse(
        line,
        column,
        syntaxProblem(printParseErrorCode(code), text.slice(offset, offset + length)),
      ),
  };
  visit(text, visitor, { allowTrailingComma: true });
  return getNodeValue(parseTree(text)!);
}

function syntaxProblem(kind: string, found: string): string {
  const words = kind.replace(/\B[A-Z]/g, " $&").toLowerCase();
  const problem = `not valid JSON: ${words} at ${found ? JSON.stringify(found.slice(0, 30)) : "the end"}`;
  if (kind !== "InvalidSymbol") return problem;
  if (/^x[\da-f]+$/i.test(found))
    return `${problem}; write a hexadecimal number in quotes, as "0${found}"`;
  if (/^\s/.test(found))
    return `${problem}; that is a no-break or other special space, so retype it`;
  return `${problem}; keys and text take straight double quotes, and comments begin with //`;
}
