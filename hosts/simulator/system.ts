/** To standard output, unbuffered. */
export function print(line: string): void {
  native("xs_readback_print").call(undefined, line);
}

export function environment(name: string): string | undefined {
  return native("xs_readback_environment").call(undefined, name) as string | undefined;
}

export function randomBytes(count: number): Uint8Array {
  return new Uint8Array(native("xs_readback_random").call(undefined, count) as ArrayBuffer);
}
