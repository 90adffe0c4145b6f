import type { Act, Bench } from "./bench.js";
import { Card, Switch } from "./elements.js";

export function Controls({ bench: { profile, state, faults }, act }: { bench: Bench; act: Act }) {
  const { codec_reset: brownOut, ...lasting } = faults;
  return (
    <Card title="Hardware" class="controls" note="press it, or break it">
      <div class="chips">
        {Object.keys(profile.buttons).map((name) => (
          <button key={name} onClick={() => void act("POST", `/buttons/${name}`)}>
            {name}
          </button>
        ))}
        {brownOut && (
          <button
            class="danger"
            title={brownOut}
            onClick={() => void act("PUT", "/faults/codec_reset")}
          >
            codec_reset
          </button>
        )}
        <button class="danger" onClick={() => void act("POST", "/power-cycle")}>
          Cut the power
        </button>
      </div>
      {Object.entries(lasting).map(([name, effect]) => (
        <label key={name} class="fault">
          <Switch
            isOn={state.faults.includes(name)}
            onFlip={(on) => void act(on ? "PUT" : "DELETE", `/faults/${name}`)}
          />
          <code>{name}</code>
          <span class="note">{effect}</span>
        </label>
      ))}
    </Card>
  );
}
