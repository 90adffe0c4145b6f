export const MAX_URL_CHARS = 2048;
/** XS makes a string of each part of a path, and an object of each parameter of a query. */
const MAX_URL_PARTS = 100;

const TOO_LONG = `is longer than ${MAX_URL_CHARS} characters`;
const ONCE_ENCODED =
  "once it is percent-encoded, where a space counts as 3 and a character outside ASCII as 6 to 12";
/** The printable ASCII that a path, a query or a fragment encodes. */
const ESCAPED = "\"'<>^`{}";

/**
 * What is wrong with the size that the text would have as a URL. It is told before anything is
 * built of it.
 */
function sizeProblem(text: string): string | undefined {
  if (text.length > MAX_URL_CHARS) return TOO_LONG;
  const bytes = new TextEncoder().encode(text);
  let encodedChars = 0;
  let parts = 0;
  for (let index = 0; index < bytes.length && encodedChars <= MAX_URL_CHARS; index++) {
    const byte = bytes[index];
    const character = String.fromCharCode(byte);
    encodedChars += byte <= 0x20 || byte >= 0x7f || ESCAPED.includes(character) ? 3 : 1;
    if (character === "/" || character === "\\" || character === "&") parts++;
  }
  if (encodedChars > MAX_URL_CHARS) return `${TOO_LONG} ${ONCE_ENCODED}`;
  return parts > MAX_URL_PARTS
    ? `has more than ${MAX_URL_PARTS} folders and query parameters`
    : undefined;
}

/**
 * The URL, or what is wrong with it. The text is never repeated, since a query may hold a secret.
 */
export function parseUrl(text: string, base?: string): URL | string {
  const tooLarge = sizeProblem(text);
  if (tooLarge) return tooLarge;
  let url: URL;
  try {
    url = new URL(text, base);
  } catch {
    return "is not a whole URL, such as http://192.168.1.20:8000/hello.wav";
  }
  if (url.protocol !== "http:" && url.protocol !== "https:")
    return "does not begin with http:// or https://";
  if (url.username || url.password)
    return "has a user name or password in it, which is not supported";
  // A relative redirect adds to its base.
  return (base ? sizeProblem(url.href) : undefined) ?? url;
}
