import type { Act, Bench } from "./bench.js";
import { Card } from "./elements.js";
import type { Firmware } from "./firmware.js";
import { duration } from "./format.js";
import { partRowsOf } from "./part-rows.js";

/** The firmware's own account. A bench adds the physics, which asks the firmware nothing. */
export function Parts({ firmware, bench, act }: { firmware: Firmware; bench?: Bench; act: Act }) {
  const { status, isAnswering } = firmware;
  const rows = partRowsOf(status, bench, act);
  const current = isAnswering ? status : undefined;
  const note =
    current && `up for ${duration(current.uptime_ms)} · connections: ${current.connections}`;
  const missing = <span class="note">{isAnswering ? "not reported" : "no answer"}</span>;
  return (
    <Card title="Parts" class="parts" note={note}>
      {current?.warnings?.map((warning) => (
        <p key={warning} class="alert">
          {warning}
        </p>
      ))}
      {rows.length > 0 ? (
        <table>
          <thead>
            <tr>
              <td />
              <th scope="col">The firmware says</th>
              {bench && <th scope="col">The hardware is doing</th>}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ name, said, done }, index) => (
              <tr key={index}>
                <th scope="row">{name}</th>
                <td>{(isAnswering && said) || missing}</td>
                {bench && <td>{done}</td>}
              </tr>
            ))}
          </tbody>
        </table>
      ) : (
        current && <p class="note">The device reports no outputs.</p>
      )}
    </Card>
  );
}
