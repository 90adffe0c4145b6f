/** Each kind of part as a person would picture it. Null is drawn as not known. */
import type { ComponentChildren } from "preact";

const DOOR_HEIGHT = 32;
const SLAT_HEIGHT = 6.4;

/** A picture with its words, which say all that it shows. */
export function Gauge({
  picture,
  children,
}: {
  picture: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <span class="gauge">
      {picture}
      <span>{children}</span>
    </span>
  );
}

export function Dot({ isOn }: { isOn: boolean | null }) {
  return isOn === null ? <Unknown /> : <i class={isOn ? "dot on" : "dot"} />;
}

export function Level({ volume }: { volume: number | null }) {
  if (volume === null) return <Unknown />;
  return <i class="level" style={{ "--share": Math.min(1, volume / 100) }} />;
}

export function Horn({ angle }: { angle: number | null }) {
  if (angle === null) return <Unknown />;
  return (
    <svg class="horn" viewBox="-18 -18 36 21" aria-hidden="true">
      <path d="M-16 0a16 16 0 0 1 32 0" />
      <line x2="-14" style={{ rotate: `${angle}deg` }} />
    </svg>
  );
}

export function Door({ percentOpen }: { percentOpen: number | null }) {
  const height = percentOpen === null ? 0 : DOOR_HEIGHT * (1 - percentOpen / 100);
  // From the bottom edge, so that they travel with it.
  const slats = Array.from(
    { length: Math.floor(height / SLAT_HEIGHT) },
    (_, index) => height - (index + 1) * SLAT_HEIGHT,
  );
  return (
    <svg class="door" viewBox="-2 -2 44 36" aria-hidden="true">
      <rect class="panel" width="40" height={height} />
      <path class="slats" d={slats.map((y) => `M0 ${y}h40`).join("")} />
      <path class="frame" d={`M0 ${DOOR_HEIGHT}V0H40V${DOOR_HEIGHT}`} />
      {percentOpen === null && (
        <>
          <rect class="unseen" width="40" height={DOOR_HEIGHT} />
          <text x="20" y="23">
            ?
          </text>
        </>
      )}
    </svg>
  );
}

/** `share` is from 0 to 1. The least light is drawn clearly apart from none. */
export function Bulb({ share }: { share: number | null }) {
  if (share === null) return <Unknown />;
  const glow = share > 0 ? 0.3 + 0.7 * Math.sqrt(share) : 0;
  return (
    <svg class="bulb" viewBox="-20 -17 40 36" aria-hidden="true">
      <path class="rays" opacity={glow} d="M-13 0h-4M13 0h4M0-13v-4M-9-9l-3-3M9-9l3-3" />
      <path class="glass" fill-opacity={glow} d="M-4 12V8a9 9 0 1 1 8 0v4zM-3 16h6" />
    </svg>
  );
}

function Unknown() {
  return <i class="unknown" aria-hidden="true" />;
}
