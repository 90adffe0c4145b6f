import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Endpoint } from "../views.js";
import { usePassing } from "./elements.js";
import type { Firmware } from "./firmware.js";

const RESTARTED_FOR_MS = 4000;

interface Props {
  endpoint: Endpoint;
  /** Nothing answers where the page came from. */
  isAway: boolean;
  firmware: Firmware;
  problem?: string;
  onReconnect: () => void;
}

/** They are fixed to the window, so that they show wherever the page is scrolled to. */
export function Notices({ endpoint, isAway, firmware, problem, onReconnect }: Props) {
  const hasRestarted = useRestart(firmware.boot);
  const { absence } = firmware;
  return (
    <div class="notices">
      {problem && <Alert>{problem}</Alert>}
      {isAway && <Alert>{whyAway(endpoint)}</Alert>}
      {!isAway && absence && (
        <Alert>
          {absence.reason}{" "}
          {absence.isDisplaced && <button onClick={onReconnect}>Connect again</button>}
        </Alert>
      )}
      <p role="status">
        {hasRestarted && !isAway && !absence ? "The device has restarted." : undefined}
      </p>
    </div>
  );
}

export function whyAway(endpoint?: Endpoint): string {
  const program = endpoint?.relay ? "readback workbench" : "the virtual board";
  const next = endpoint?.has_free_port
    ? `That port was a free one, so ${program} takes another when it starts again. Open the address that it prints.`
    : `If ${program} starts again on this port, the page carries on. On another, as with --port 0, open the address that it prints.`;
  return `Nothing answers at ${location.host}. ${next}`;
}

export function Alert({ children }: { children: ComponentChildren }) {
  return (
    <p role="alert" class="alert">
      {children}
    </p>
  );
}

/** True for a while after the boot id has changed. */
function useRestart(boot: string | undefined): boolean {
  const [hasRestarted = false, setHasRestarted] = usePassing<boolean>(RESTARTED_FOR_MS);
  const last = useRef(boot);
  useEffect(() => {
    if (last.current !== undefined && last.current !== boot) setHasRestarted(true);
    last.current = boot;
  }, [boot, setHasRestarted]);
  return hasRestarted;
}
