/** Each part of the device: what the firmware says of it, and what a bench sees it doing. */
import type { ComponentChildren } from "preact";
import type { Act, Bench } from "./bench.js";
import { Facts } from "./facts.js";
import type { CoverStatus, DeviceStatus, LightStatus, Output, RelayStatus } from "./firmware.js";
import { decibels, degrees, duration, volumeOf } from "./format.js";
import { Bulb, Door, Dot, Gauge, Horn, Level } from "./pictures.js";

/** The sections of the status that have a place on the page. Any other is a maker's own. */
const SECTIONS =
  "board firmware uptime_ms connections volume muted playback relays servos covers lights inputs readings warnings".split(
    " ",
  );

export interface PartRow {
  readonly name: string;
  readonly said?: ComponentChildren;
  readonly done?: ComponentChildren;
}

export function partRowsOf(
  status: DeviceStatus | undefined,
  bench: Bench | undefined,
  act: Act,
): PartRow[] {
  const state = bench?.state;
  const own = Object.entries(status ?? {}).filter(([name]) => !SECTIONS.includes(name));
  return [
    ...rowsOf(status?.covers, sayCover, state?.covers, ({ percent_open, moving }, name) => (
      <div class="by-hand">
        <Gauge picture={<Door percentOpen={percent_open} />}>
          {percent_open.toFixed(0)}% open{moving && ", moving"}
        </Gauge>
        <div class="chips">
          <button onClick={() => void act("PUT", `/covers/${name}/open`)}>Open by hand</button>
          <button onClick={() => void act("PUT", `/covers/${name}/closed`)}>Close by hand</button>
        </div>
      </div>
    )),
    ...rowsOf(status?.lights, sayLight, state?.lights, ({ duty }) => (
      <Gauge picture={<Bulb share={duty} />}>{Number((100 * duty).toFixed(1))}% duty</Gauge>
    )),
    ...rowsOf(status?.relays, sayRelay, state?.relays, ({ closed }) => (
      <Gauge picture={<Dot isOn={closed} />}>{closed ? "closed" : "open"}</Gauge>
    )),
    ...rowsOf(
      status?.servos,
      (servo) => say(<Horn angle={servo.actual} />, servo, degrees),
      state?.servos,
      ({ angle }) => <Gauge picture={<Horn angle={angle} />}>{degrees(angle)}</Gauge>,
    ),
    ...audioRowsOf(status, bench),
    ...own.map(([name, value]) => ({ name, said: <Facts value={value} /> })),
  ];
}

function rowsOf<Said, Done>(
  said: Record<string, Said> | undefined,
  drawSaid: (part: Said) => ComponentChildren,
  done: Record<string, Done> | undefined,
  drawDone: (part: Done, name: string) => ComponentChildren,
): PartRow[] {
  return Object.keys({ ...done, ...said }).map((name) => ({
    name,
    said: said && Object.hasOwn(said, name) ? drawSaid(said[name]) : undefined,
    done: done && Object.hasOwn(done, name) ? drawDone(done[name], name) : undefined,
  }));
}

function audioRowsOf(status: DeviceStatus | undefined, bench: Bench | undefined): PartRow[] {
  const { volume, muted, playback } = status ?? {};
  const codec = bench?.profile.audio?.codec;
  if (!codec && !volume) return [];
  const speaker = codec === "none" ? undefined : bench?.state.speaker;
  const software = <span class="note">no codec: done in software</span>;
  return [
    {
      name: "volume",
      said: volume && say(<Level volume={volume.actual} />, volume, String),
      done: speaker ? (
        <Gauge picture={<Level volume={volumeOf(speaker.gain_db)} />}>
          {volumeOf(speaker.gain_db)} <span class="note">({decibels(speaker.gain_db)})</span>
        </Gauge>
      ) : (
        software
      ),
    },
    {
      name: "mute",
      said: muted && say(<Dot isOn={muted.actual} />, muted, muteWord),
      done: speaker ? (
        <Gauge picture={<Dot isOn={speaker.muted} />}>{muteWord(speaker.muted)}</Gauge>
      ) : (
        software
      ),
    },
    {
      name: "playback",
      said: playback && (
        <Gauge picture={<Dot isOn={playback.state === "playing"} />}>
          {playback.state}
          {playback.underruns > 0 && `, ${playback.underruns} underruns`}
        </Gauge>
      ),
      done: bench && (
        <Gauge picture={<Dot isOn={bench.sounding} />}>
          {bench.sounding ? "sound" : "silence"}
        </Gauge>
      ),
    },
  ];
}

function say<Value>(
  picture: ComponentChildren,
  { target, actual, settled, feedback }: Output<Value>,
  word: (value: Value) => string,
  remarks: (string | false)[] = [],
): ComponentChildren {
  const asked = target === null || target === actual ? "" : `asked ${word(target)}`;
  const notes = [
    actual === null && (feedback === false ? "no sensor" : "unknown"),
    actual === null && asked,
    ...remarks,
  ];
  return (
    <Gauge picture={picture}>
      {actual !== null && word(actual)}{" "}
      {actual !== null && !settled && (
        <span class="badge is-timeout">{asked || "not settled"}</span>
      )}{" "}
      <span class="note">{notes.filter(Boolean).join(", ")}</span>
    </Gauge>
  );
}

function sayRelay(relay: RelayStatus): ComponentChildren {
  const { actual, off_in_ms, daily_left_ms, daily_left_amount } = relay;
  return say(<Dot isOn={actual} />, relay, (on) => (on ? "on" : "off"), [
    off_in_ms !== undefined && `off in ${duration(off_in_ms)}`,
    daily_left_ms !== undefined && `${duration(daily_left_ms)} of its daily time left`,
    daily_left_amount !== undefined && `${daily_left_amount} of its daily amount left`,
  ]);
}

/** End stops tell only of the ends, so a door between them is not drawn anywhere. */
function sayCover(cover: CoverStatus): ComponentChildren {
  const percentOpen = cover.actual === "open" ? 100 : cover.actual === "closed" ? 0 : null;
  return say(<Door percentOpen={percentOpen} />, cover, String, [
    cover.moving && "being moved",
    cover.moved_by_hand && "moved by hand",
  ]);
}

function sayLight(light: LightStatus): ComponentChildren {
  const { actual, output } = light;
  return say(<Bulb share={output === null ? null : output / 100} />, light, String, [
    actual === null && output !== null && `its output reads ${output}`,
  ]);
}

function muteWord(muted: boolean): string {
  return muted ? "muted" : "not muted";
}
