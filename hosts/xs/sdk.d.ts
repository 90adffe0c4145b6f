/** What the XS hosts use of the Moddable SDK, so that they type-check with no SDK installed. */

declare function Native(destructor: string): new () => object;
declare function native(name: string): (...args: unknown[]) => unknown;
declare function trace(text: string): void;

declare module "timer" {
  const Timer: {
    set(callback: (timer: object) => void, delayMs: number): object;
    clear(timer: object): void;
  };
  export default Timer;
}

/** The SDK's timer, or on Linux ours. The manifest chooses. */
declare module "readback-mcp/timer" {
  const Timer: {
    set(owner: { fire(): void }, delayMs: number): object;
    clear(timer: object): void;
  };
  export default Timer;
}

declare module "mc/config" {
  const config: Readonly<Record<string, unknown>>;
  export default config;
}

declare module "modules" {
  const Modules: {
    has(name: string): boolean;
    importNow(name: string): unknown;
  };
  export default Modules;
}

declare module "crypt" {
  export class Digest {
    constructor(type: "SHA1" | "SHA256");
    write(text: string): void;
    close(): ArrayBuffer;
  }
}

declare module "text/decoder" {
  export default TextDecoder;
}

declare module "text/encoder" {
  export default TextEncoder;
}

declare module "Resource" {
  const Resource: new (name: string) => object;
  export default Resource;
}
