/** What the commands that serve have in common. */
import { EXIT, Failure, systemCode } from "./failure.js";

export function requireTokenBeyondLoopback(host: string, token: string | undefined): void {
  if (token || /^(localhost|127(\.\d+){3}|::1)$/i.test(host)) return;
  throw new Failure(
    `On ${host} other computers could reach the device, and with no token it serves none of them. ` +
      "Add --token with a long random text, or leave out --host.",
    EXIT.usage,
  );
}

export function explainListening(
  thrown: unknown,
  { host, benchPort }: { host: string; benchPort?: number },
): unknown {
  const { port, syscall } = thrown as { port?: number; syscall?: string };
  if (syscall !== "listen" && syscall !== "getaddrinfo") return thrown;
  const another = `choose another with ${port === benchPort ? "--bench-port" : "--port"}; 0 picks a free one.`;
  switch (systemCode(thrown)) {
    case "EADDRINUSE":
      return new Failure(`Port ${port} is in use. Stop the program that has it, or ${another}`);
    case "EACCES":
      return new Failure(`Port ${port} needs more rights than this user has, so ${another}`);
    default:
      return new Failure(
        `${host} is not an address of this computer. --host 0.0.0.0 listens on all.`,
        EXIT.usage,
      );
  }
}
