const STATUSES = ["confirmed", "unverified", "timeout", "failed", "rejected", "cancelled", "lost"];

/** Adds nested counts to `total`. */
export function addCounts(total, counts) {
  for (const [key, count] of Object.entries(counts)) {
    total[key] =
      typeof count === "number" ? (total[key] ?? 0) + count : addCounts(total[key] ?? {}, count);
  }
  return total;
}

export function table(head, rows) {
  const cell = (value) => (typeof value === "number" ? value.toLocaleString("en") : value);
  return [head, head.map(() => "---"), ...rows]
    .map((row) => `| ${row.map(cell).join(" | ")} |`)
    .join("\n");
}

export function summary({ actions, queries, byFault, byAction, breaches, statuses, faults }) {
  const byTool = [...sorted(statuses), ["**All**", Object.values(statuses).reduce(addCounts, {})]];
  const totals = [
    ["Actions", actions],
    ["Further calls: questions, and retries that were replayed", queries],
    ["**Breaches of any rule, false confirmations included**", breaches],
    ["True when read, and undone by a fault before the reply", byFault],
    ["True when read, and undone by a later action before `get_action` told of it", byAction],
  ];
  return [
    table(["", "Count"], totals),
    table(
      ["Tool", ...STATUSES],
      byTool.map(([tool, counts]) => [tool, ...STATUSES.map((status) => counts[status] ?? 0)]),
    ),
    "`lost`: a restart or a disconnect left nobody to hear how it ended.",
    table(["Fault or event", "Count"], sorted(faults)),
  ].join("\n\n");
}

export function episodeText({ seed, board, findings, trace }, lie) {
  const replay = `npm run torture -- --seed ${seed}${lie ? ` --lie "${lie}"` : ""}`;
  const breaches = findings.slice(0, 3).map(({ rule, message }) => `  [${rule}] ${message}`);
  return [`Seed ${seed}: ${board}`, ...breaches, trace, `Replay: ${replay}\n`].join("\n");
}

function sorted(counts) {
  return Object.entries(counts).sort(([one], [other]) => one.localeCompare(other));
}
