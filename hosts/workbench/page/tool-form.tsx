import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { useId, useRef, useState } from "preact/hooks";
import { whatOf, whenOf, type HistoryEntry } from "../../cli/history-text.js";
import { argumentsOf, fieldsOf, isUnused, type Field, type Texts } from "./arguments.js";
import { Facts } from "./facts.js";
import type { Answer, Call } from "./firmware.js";
import { messageOf } from "./format.js";

const WAITING: Answer = { text: "Waiting for the hardware…", isError: false };

export interface Caller {
  readonly call: Call;
  readonly isAnswering: boolean;
  readonly boot?: string;
}

export function ToolForm({
  tool,
  caller,
  hidden,
}: {
  tool: Tool;
  caller: Caller;
  hidden: boolean;
}) {
  const fields = fieldsOf(tool);
  const [texts, setTexts] = useState<Texts>(() =>
    Object.fromEntries(fields.map(({ name, initial }) => [name, initial])),
  );
  const [hasTried, setHasTried] = useState(false);
  const [answer, follow] = useLatestAnswer(caller.boot);
  const { args, problems } = argumentsOf(fields, texts);
  const submit = (form: HTMLFormElement): void => {
    const wrong = Object.keys(problems).at(0);
    setHasTried(wrong !== undefined);
    follow(wrong === undefined ? caller.call(tool.name, args) : undefined);
    if (wrong !== undefined)
      form.querySelector<HTMLElement>(`[name="${CSS.escape(wrong)}"]`)?.focus();
  };
  return (
    // A field's name becomes a property of its form, and Preact reads `is` from the parent of each
    // element that it makes. So the form has one child, and is hidden from outside.
    <div hidden={hidden}>
      <form
        aria-label={tool.name}
        onSubmit={(event) => {
          event.preventDefault();
          submit(event.currentTarget);
        }}
      >
        <div class="call">
          {fields.map((field) => (
            <FieldRow
              key={field.name}
              field={field}
              texts={texts}
              problem={hasTried ? problems[field.name] : undefined}
              onText={(text) => setTexts((last) => ({ ...last, [field.name]: text }))}
            />
          ))}
          <button class="primary" disabled={!caller.isAnswering}>
            Call {tool.name}
          </button>
          <output class={`is-${toneOf(answer)}`}>{answer && <Result answer={answer} />}</output>
          <details>
            <summary>What the model is told</summary>
            <p>{tool.description}</p>
          </details>
        </div>
      </form>
    </div>
  );
}

/** The answer to the latest call only. A restart ends it, since it tells of the run before. */
function useLatestAnswer(boot?: string): [Answer | undefined, (call?: Promise<Answer>) => void] {
  const [shown, show] = useState<{ answer: Answer; boot?: string }>();
  const latest = useRef<{ call?: Promise<Answer>; boot?: string }>({}).current;
  latest.boot = boot;
  const follow = (call?: Promise<Answer>): void => {
    latest.call = call;
    show(call && { answer: WAITING });
    void call
      ?.catch((thrown: unknown) => ({ text: messageOf(thrown), isError: true }))
      .then((answer) => (latest.call === call ? show({ answer, boot: latest.boot }) : undefined));
  };
  return [shown?.answer === WAITING || shown?.boot === boot ? shown?.answer : undefined, follow];
}

function toneOf(answer: Answer | undefined): string {
  const status = answer?.content?.status;
  return typeof status === "string" ? status : answer?.isError ? "failed" : "accepted";
}

/** A tool that only reads has no sentence: its text is its JSON. */
function Result({ answer: { text, content, audioUrl } }: { answer: Answer }) {
  if (!content || !text.startsWith("{"))
    return (
      <>
        {text}
        {audioUrl && <audio controls src={audioUrl} />}
      </>
    );
  const inWords = (entry: HistoryEntry): string => `${whenOf(entry)} ${whatOf(entry)}`;
  const { entries } = content;
  const isHistory = Array.isArray(entries) && entries.every((entry) => entry?.boot);
  return <Facts value={isHistory ? { ...content, entries: entries.map(inWords) } : content} />;
}

interface FieldProps {
  field: Field;
  texts: Texts;
  problem?: string;
  onText: (text: string) => void;
}

function FieldRow({ field, texts, problem, onText }: FieldProps) {
  const id = useId();
  const { name, needs } = field;
  const hint = isUnused(field, texts) && texts[name] && `Not sent while ${needs} is unticked.`;
  return (
    <div class="field">
      <label title={field.description}>
        <code>{name}</code>
        <Input
          field={field}
          text={texts[name]}
          isWrong={Boolean(problem)}
          describedBy={id}
          onText={onText}
        />
      </label>
      <p id={id} role={problem ? "alert" : undefined} class={problem ? "problem" : "note"}>
        {problem ?? (hint || undefined)}
      </p>
    </div>
  );
}

interface InputProps {
  field: Field;
  text: string;
  isWrong: boolean;
  describedBy: string;
  onText: (text: string) => void;
}

function Input({ field, text, isWrong, describedBy, onText }: InputProps) {
  const { name, type, isOptional, minimum, maximum } = field;
  if (type === "boolean" && !isOptional)
    return (
      <input
        type="checkbox"
        name={name}
        checked={text === "true"}
        onChange={(event) => onText(String(event.currentTarget.checked))}
      />
    );
  const choices = type === "boolean" ? ["true", "false"] : field.enum;
  if (choices)
    return (
      <select name={name} value={text} onChange={(event) => onText(event.currentTarget.value)}>
        {(isOptional ? ["", ...choices] : choices).map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </select>
    );
  const range = minimum === undefined ? "" : `${minimum} to ${maximum}`;
  // Never type="number": a browser drops the letters from it, and gives "" for what it cannot read.
  return (
    <input
      type="text"
      name={name}
      value={text}
      inputMode={minimum !== undefined && minimum >= 0 ? "decimal" : "text"}
      autocomplete="off"
      placeholder={isOptional ? "optional" : range}
      aria-invalid={isWrong}
      aria-describedby={describedBy}
      onInput={(event) => onText(event.currentTarget.value)}
    />
  );
}
