import { useState } from "preact/hooks";
import {
  AI_HOSTS,
  hostConfig,
  shellLine,
  type AiHost,
  type HostConfig,
} from "../../shared/host-config.js";
import type { Endpoint } from "../views.js";
import { Card, usePassing } from "./elements.js";

const COPIED_FOR_MS = 2000;

export function Connect({ endpoint }: { endpoint: Endpoint }) {
  const [host, setHost] = useState<AiHost>(AI_HOSTS[0]);
  const [copy, setCopy] = usePassing<{ text: string; result: string }>(COPIED_FOR_MS);
  const { instruction, text } = configFor(host, endpoint);
  const copyText = (): void =>
    void navigator.clipboard.writeText(text).then(
      () => setCopy({ text, result: "Copied" }),
      () => setCopy({ text, result: "The browser refused" }),
    );
  return (
    <Card title="Connect an AI host" class="connect">
      <div class="chips" role="group" aria-label="AI host">
        {AI_HOSTS.map((other) => (
          <button key={other} aria-pressed={other === host} onClick={() => setHost(other)}>
            {configFor(other, endpoint).title}
          </button>
        ))}
      </div>
      <p class="note">{instruction}</p>
      <pre>{text}</pre>
      <button onClick={copyText}>{copy?.text === text ? copy.result : "Copy"}</button>
    </Card>
  );
}

/** Where the page lacks something that the text needs, it gives the command that prints the text. */
function configFor(host: AiHost, { http: url, token, command, relay }: Endpoint): HostConfig {
  const config = hostConfig(host, { url, token, command });
  const lacksCommand = host === "claude-desktop" && !command;
  if (!lacksCommand && !relay?.has_token) return config;
  const why = relay
    ? "This page is not given the device's token. Run this with the token in READBACK_TOKEN"
    : "The text needs the full path of readback. Run this in Readback's folder";
  const words = [...(command ?? ["npx", "readback"]), "config", host, url];
  return {
    title: config.title,
    instruction: `${why}, and it prints what to paste.`,
    text: shellLine(token ? [...words, "--token", token] : words),
  };
}
