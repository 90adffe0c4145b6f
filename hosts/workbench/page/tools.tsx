import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { useMemo, useState } from "preact/hooks";
import { Card } from "./elements.js";
import { ToolForm, type Caller } from "./tool-form.js";

export function Tools({ tools, call, isAnswering, boot }: Caller & { tools: readonly Tool[] }) {
  const [chosen, choose] = useState("set_volume");
  // Drawing it again at each poll would disturb a list that is open.
  return useMemo(() => {
    const shown = tools.find((tool) => tool.name === chosen) ?? tools.at(0);
    return (
      <Card title="Tools" class="tools" note="over MCP, as a model would">
        <div class="chips" role="group" aria-label="Tool">
          {tools.map((tool) => (
            <button key={tool.name} aria-pressed={tool === shown} onClick={() => choose(tool.name)}>
              {tool.name}
            </button>
          ))}
        </div>
        {tools.map((tool) => (
          // A form keeps its values across a restart, unless its arguments have changed.
          <ToolForm
            key={tool.name + JSON.stringify(tool.inputSchema)}
            tool={tool}
            caller={{ call, isAnswering, boot }}
            hidden={tool !== shown}
          />
        ))}
      </Card>
    );
  }, [tools, chosen, call, isAnswering, boot]);
}
