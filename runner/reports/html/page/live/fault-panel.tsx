import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Choices, FaultView } from "../../model.ts";
import { FaultList } from "../overview.tsx";
import { callApi, formatFaultError } from "./control.ts";
import { readRule } from "./rule.ts";

type FieldProps = { label: string; name: string; placeholder: string; list?: string };

function Field({ label, ...input }: FieldProps): VNode {
  return (
    <label class={`field-${input.name}`}>
      {label}
      <input type="text" autocomplete="off" spellcheck={false} {...input} />
    </label>
  );
}

function FaultForm({ choices, onAdd }: { choices?: Choices; onAdd(form: HTMLFormElement): void }): VNode {
  return (
    <form
      class="fault-form"
      aria-label="Add a fault"
      onSubmit={(event) => {
        event.preventDefault();
        onAdd(event.currentTarget);
      }}
    >
      <label>
        Kind
        <select name="kind">
          {choices?.kinds.map((kind) => (
            <option key={kind}>{kind}</option>
          ))}
        </select>
      </label>
      <Field label="Operation" name="op" placeholder="any; takes *" list="operations" />
      <datalist id="operations">
        {choices?.operations.map((operation) => (
          <option key={operation} value={operation} />
        ))}
      </datalist>
      <label>
        The write
        <select name="committed">
          <option value="">default</option>
          <option value="yes">lands</option>
          <option value="no">does not land</option>
        </select>
      </label>
      <Field label="Agent" name="agent" placeholder="any" />
      <Field label="Times" name="times" placeholder="1, always" />
      <Field label="For" name="for" placeholder="5m" />
      <Field label="Other keys" name="other" placeholder='{"status": 503}' />
      <button type="submit" class="primary">
        Add fault
      </button>
    </form>
  );
}

/** Lets an operator add and clear faults. */
export function FaultPanel({ faults, choices }: { faults: FaultView[]; choices?: Choices }): VNode {
  const [outcome, setOutcome] = useState<{ done?: string; error?: string }>({});
  const heading = useRef<HTMLHeadingElement>(null);
  const attempt = async (act: () => Promise<string>): Promise<void> => {
    try {
      setOutcome({ done: await act() });
    } catch (error) {
      setOutcome({ error: formatFaultError(error) });
    }
  };
  const add = (form: HTMLFormElement): Promise<void> =>
    attempt(async () => {
      const body = { faults: [readRule(form)] };
      const { added } = await callApi<{ added: string[] }>("POST", "faults/add", body);
      return `Added ${added.join(", ")}. It applies from the next call.`;
    });
  const clear = (id?: string): Promise<void> =>
    attempt(async () => {
      const { removed } = await callApi<{ removed: string[] }>("DELETE", id ? `faults?id=${id}` : "faults");
      // The button that was pressed is about to go, and would take the focus with it.
      heading.current?.focus();
      return `Cleared ${removed.join(", ") || "nothing"}.`;
    });
  return (
    <section class="card" aria-label="Faults">
      <h2 ref={heading} tabIndex={-1}>
        Faults
      </h2>
      <FaultList faults={faults} onClear={clear} />
      {faults.length > 1 && (
        <button type="button" onClick={() => clear()}>
          Clear all
        </button>
      )}
      <FaultForm choices={choices} onAdd={add} />
      {outcome.error && <p role="alert">{outcome.error}</p>}
      <p role="status" class="muted">
        {outcome.done}
      </p>
    </section>
  );
}
