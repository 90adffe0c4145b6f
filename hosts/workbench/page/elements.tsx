import type { ComponentChildren, RefObject } from "preact";
import { useCallback, useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";

/** How long the board is given to agree with a switch. */
const AGREE_WITHIN_MS = 2000;

interface CardProps {
  title: string;
  note?: ComponentChildren;
  class?: string;
  children: ComponentChildren;
}

export function Card({ title, note, class: name = "", children }: CardProps) {
  const id = useId();
  return (
    <section class={`card ${name}`} aria-labelledby={id}>
      <header>
        <h2 id={id}>{title}</h2>
        {note && <div class="note">{note}</div>}
      </header>
      {children}
    </section>
  );
}

/** `status` is also the name of its colour. */
export function Badge({ status }: { status: string }) {
  return <span class={`badge is-${status}`}>{status}</span>;
}

/** It moves at once, and follows the board again when the board agrees or has had time to. */
export function Switch({ isOn, onFlip }: { isOn: boolean; onFlip: (on: boolean) => void }) {
  const [wish, setWish] = useState<boolean>();
  useEffect(() => {
    const timer = setTimeout(() => setWish(undefined), wish === isOn ? 0 : AGREE_WITHIN_MS);
    return () => clearTimeout(timer);
  }, [wish, isOn]);
  const flip = (on: boolean): void => {
    setWish(on);
    onFlip(on);
  };
  return (
    <input
      type="checkbox"
      role="switch"
      checked={wish ?? isOn}
      onChange={(event) => flip(event.currentTarget.checked)}
    />
  );
}

/** State that clears itself after `forMs`. The time starts again whenever `isHeld` ends. */
export function usePassing<Value>(
  forMs: number,
  isHeld = false,
): [Value | undefined, (value: Value | undefined) => void] {
  const [box, setBox] = useState<{ value: Value | undefined }>();
  useEffect(() => {
    if (isHeld || !box) return undefined;
    const timer = setTimeout(() => setBox(undefined), forMs);
    return () => clearTimeout(timer);
  }, [box, isHeld, forMs]);
  return [box?.value, useCallback((value) => setBox({ value }), [])];
}

/** Charts are drawn at their real width, so that their text keeps its size. */
export function useWidth(): [RefObject<HTMLDivElement | null>, number] {
  const element = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(600);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) =>
      setWidth(Math.max(200, entry.contentRect.width)),
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return [element, width];
}
