/** Any JSON value as nested names and values. */
export function Facts({ value }: { value: unknown }) {
  if (typeof value !== "object" || value === null) return <>{wordFor(value)}</>;
  const entries = Object.entries(value);
  if (entries.length === 0) return <span class="note">none</span>;
  if (Array.isArray(value))
    return (
      <ul class="facts">
        {value.map((item, index) => (
          <li key={index}>
            <Facts value={item} />
          </li>
        ))}
      </ul>
    );
  return (
    <dl class="facts">
      {entries.map(([name, inner]) => (
        <div key={name} class={typeof inner === "object" && inner !== null ? "group" : ""}>
          <dt>{name}</dt>
          <dd>
            <Facts value={inner} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function wordFor(value: unknown): string {
  if (value === null) return "unknown";
  return typeof value === "boolean" ? (value ? "yes" : "no") : String(value as string | number);
}
