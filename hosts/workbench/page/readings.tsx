import { useState } from "preact/hooks";
import type { SensedView } from "../views.js";
import type { Act, Bench } from "./bench.js";
import { Card, Switch } from "./elements.js";
import type { Firmware, Reading } from "./firmware.js";
import { numberIn, rounded } from "./format.js";
import { Plot } from "./plot.js";

/** What the sensors read. A bench adds what is really so, and lets it be set. */
export function Readings({
  firmware,
  bench,
  act,
}: {
  firmware: Firmware;
  bench?: Bench;
  act: Act;
}) {
  const { status, isAnswering, samples } = firmware;
  const readings = Object.entries(status?.readings ?? {});
  if (readings.length === 0) return null;
  return (
    <Card title="Readings" class="readings">
      <ul>
        {readings.map(([name, reading]) => (
          <li key={name} aria-label={name}>
            <header>
              <code>{name}</code>
              <strong>{isAnswering ? inWords(reading) : "no answer"}</strong>
            </header>
            <Plot samples={samples[name]} isContact={reading.unit === null} />
            {isAnswering && reading.error && <p class="problem">{reading.error}</p>}
            {bench && Object.hasOwn(bench.sensed, name) && (
              <World
                name={name}
                sensed={bench.sensed[name]}
                value={bench.state.readings[name]}
                act={act}
              />
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}

function inWords({ value, unit }: Reading): string {
  if (value === null) return "unknown";
  if (typeof value === "boolean") return value ? "active" : "idle";
  return `${rounded(value)} ${unit ?? ""}`.trim();
}

interface WorldProps {
  name: string;
  sensed: SensedView;
  value: number | boolean;
  act: Act;
}

function World({ name, sensed: { range, driven_by }, value, act }: WorldProps) {
  const truth = `Really ${inWords({ value, unit: null })}`;
  const set = (to: number | boolean): void => void act("PUT", `/readings/${name}/${to}`);
  if (driven_by) return <p class="world note">{`${truth}; it follows ${driven_by}`}</p>;
  if (range) return <SetNumber truth={truth} range={range} onSet={set} />;
  return (
    <label class="world note">
      <Switch isOn={value === true} onFlip={set} /> {truth}
    </label>
  );
}

interface SetNumberProps {
  truth: string;
  range: NonNullable<SensedView["range"]>;
  onSet: (value: number) => void;
}

function SetNumber({ truth, range: [lowest, highest], onSet }: SetNumberProps) {
  const [text, setText] = useState("");
  const [isWrong, setIsWrong] = useState(false);
  const range = `${rounded(lowest)} to ${rounded(highest)}`;
  const submit = (): void => {
    const value = numberIn(text) ?? NaN;
    const fits = value >= lowest && value <= highest;
    setIsWrong(!fits);
    if (fits) onSet(value);
  };
  return (
    <form
      class="world"
      onSubmit={(event) => {
        event.preventDefault();
        submit();
      }}
    >
      <label class="note">
        <span>{truth}</span>
        <input
          type="text"
          value={text}
          placeholder={range}
          aria-invalid={isWrong}
          onInput={(event) => setText(event.currentTarget.value)}
        />
      </label>
      <button>Set</button>
      {isWrong && (
        <p role="alert" class="problem">
          Type a number from {range}.
        </p>
      )}
    </form>
  );
}
