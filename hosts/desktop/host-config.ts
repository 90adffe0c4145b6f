/** What to paste into each AI host. It imports nothing, so that the workbench page can use it too. */

export interface Connection {
  /** The device's HTTP endpoint, such as `http://readback.local/mcp`. */
  readonly url: string;
  readonly token?: string;
  /** What the host calls the device. */
  readonly name?: string;
  /** The words that start `readback`, for a host that needs the bridge. */
  readonly command?: readonly string[];
}

export interface HostConfig {
  readonly title: string;
  /** Where `text` goes. */
  readonly instruction: string;
  readonly text: string;
}

export const AI_HOSTS = ["claude-code", "claude-desktop", "cursor", "vscode", "home-assistant", "xiaozhi"] as const;
export type AiHost = (typeof AI_HOSTS)[number];

export function hostConfig(host: AiHost, connection: Connection): HostConfig {
  const { url, token, name = "readback", command = ["readback"] } = connection;
  const urlWithToken = token ? `${url}${url.includes("?") ? "&" : "?"}token=${encodeURIComponent(token)}` : url;
  // Hosts expand ${...} in their settings and have no escape for it. In a URL it is percent-encoded.
  const expandable = token?.includes("${");
  const headers = token && !expandable ? { Authorization: `Bearer ${token}` } : undefined;
  const server = { url: expandable ? urlWithToken : url, headers };

  switch (host) {
    case "claude-code": {
      // --header takes any number of values, so it must follow the name and the URL.
      const header = headers ? ["--header", `Authorization: ${headers.Authorization}`] : [];
      return {
        title: "Claude Code",
        instruction: "Run this in a terminal. Add --scope user to have the device in every project.",
        text: shellLine(["claude", "mcp", "add", "--transport", "http", name, server.url, ...header]),
      };
    }
    case "claude-desktop": {
      const [program, ...args] = [...command, "bridge", server.url];
      const env = headers && { READBACK_TOKEN: token };
      return {
        title: "Claude Desktop",
        instruction: "Merge this into claude_desktop_config.json (Settings > Developer > Edit Config), then restart.",
        text: json({ mcpServers: { [name]: { command: program, args, env } } }),
      };
    }
    case "cursor":
      return {
        title: "Cursor",
        instruction: "Merge this into ~/.cursor/mcp.json.",
        text: json({ mcpServers: { [name]: server } }),
      };
    case "vscode":
      return {
        title: "VS Code",
        instruction: 'Merge this into the mcp.json that the command "MCP: Open User Configuration" opens.',
        text: json({ servers: { [name]: { type: "http", ...server } } }),
      };
    case "home-assistant":
      return {
        title: "Home Assistant",
        instruction: "Add the Model Context Protocol client integration (Settings > Devices & services) with this URL.",
        text: urlWithToken,
      };
    case "xiaozhi":
      return {
        title: "xiaozhi server",
        instruction: "Merge this into data/.mcp_server_settings.json, then restart the server.",
        text: json({ mcpServers: { [name]: { transport: "streamable-http", ...server } } }),
      };
  }
}

/** For a POSIX shell. Where double quotes are enough it uses them, because cmd and PowerShell read those too. */
export function shellLine(words: readonly string[]): string {
  const quote = (word: string): string => {
    if (/^[\w./:-][\w./:=+-]*$/.test(word)) return word;
    return /^[\w./:=+~?[\] -]*$/.test(word) ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`;
  };
  return words.map(quote).join(" ");
}

function json(value: object): string {
  return JSON.stringify(value, null, 2);
}
