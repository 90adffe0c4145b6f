import { useRef, useState } from "preact/hooks";
import type { BoardState } from "../../virtual-board/bench/state.js";
import { hex } from "./format.js";
import { Card } from "./elements.js";
import { REGISTER_NAMES } from "./register-names.js";

/** The latest change stays marked, with those that came this shortly before it. */
const MARK_MS = 1000;

export function Registers({ codec, state }: { codec: string; state: BoardState }) {
  const { registers } = state.codec;
  const [all, setAll] = useState(false);
  const seen = useRef<{ value: number; old?: number; atMs: number }[]>([]).current;
  registers.forEach((value, address) => {
    const old = seen.at(address)?.value;
    if (value !== old) seen[address] = { value, old, atMs: state.now_ms };
  });
  const latestMs = Math.max(...seen.map(({ atMs }) => atMs));
  const names = REGISTER_NAMES[codec] ?? {};
  const toggle = (
    <label>
      <input type="checkbox" checked={all} onChange={() => setAll(!all)} /> unnamed ones too
    </label>
  );
  return (
    <Card title={`${codec.toUpperCase()} registers`} class="registers" note={toggle}>
      <ul>
        {registers.map((value, address) => {
          const { old, atMs } = seen[address];
          const changed = old !== undefined && latestMs - atMs < MARK_MS;
          return (
            (all || names[address]) && (
              <li key={address} class={changed ? "changed" : ""}>
                <code class="note">{hex(address)}</code>
                <span>{names[address]}</span>
                {changed && <del>{hex(old)}</del>}
                <code>{hex(value)}</code>
              </li>
            )
          );
        })}
      </ul>
    </Card>
  );
}
