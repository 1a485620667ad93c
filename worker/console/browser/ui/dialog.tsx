// The one dialog. It keeps what it was opened with, so nothing that changes behind it can change what it acts on.

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Text } from "../text/text.js";
import { Notice } from "./parts.js";
import { useIsSteady } from "./steady.js";

const MAX_NOTE_LENGTH = 4000;
const TOAST_MS = 5_000;

export interface Question {
  title: string;
  body: ComponentChildren;
  /** The label of the note's field. Without one, there is no field. */
  noteLabel?: string;
  answer?: {
    verb: string;
    isDangerous?: boolean;
    /** Gives what to announce. `field` reads the inputs in `body`, and the note; an empty one is `undefined`. */
    run(field: (name: string) => string | undefined): Promise<string>;
  };
}

export let ask: (question: Question) => void;
let announce: (text: string) => void;

export function Overlays(): JSX.Element {
  const [question, setQuestion] = useState<Question>();
  const [toast, setToast] = useState({ text: "" });
  ask = setQuestion;
  announce = (text) => setToast({ text });
  useEffect(() => {
    const timer = setTimeout(() => toast.text && announce(""), TOAST_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    <>
      {question && <Dialog question={question} onClose={() => setQuestion(undefined)} />}
      <div class="toast" role="status">
        {toast.text && <Text of={toast.text} />}
      </div>
    </>
  );
}

function Dialog({ question, onClose }: { question: Question; onClose(): void }): JSX.Element {
  const { title, body, noteLabel, answer } = question;
  const dialog = useRef<HTMLDialogElement>(null);
  const [{ isBusy, error }, setProgress] = useState<{ isBusy?: boolean; error?: string }>({});
  const isSteady = useIsSteady(title);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (!answer || isBusy) return;
    const form = new FormData(event.target as HTMLFormElement);
    setProgress({ isBusy: true });
    try {
      announce(await answer.run((name) => String(form.get(name) ?? "").trim() || undefined));
      dialog.current?.close();
    } catch (failure) {
      const { message } = failure as Error;
      // The user may have closed the dialog meanwhile, and must still hear of the failure.
      if (dialog.current) setProgress({ error: message });
      else announce(message);
    }
  }

  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby="dialog-title">
      <form onSubmit={submit}>
        {/* With the focus in a field, a phone's keyboard would cover the buttons. */}
        <h2 id="dialog-title" tabIndex={-1} autofocus>
          {title}
        </h2>
        {body}
        {noteLabel && (
          <label class="field">
            {noteLabel}
            <textarea name="note" rows={2} maxLength={MAX_NOTE_LENGTH} />
          </label>
        )}
        {error && (
          <Notice tone="bad">
            <Text of={error} />
          </Notice>
        )}
        <footer>
          <button type="button" onClick={() => dialog.current?.close()}>
            {answer ? "Cancel" : "Close"}
          </button>
          {answer && (
            <button type="submit" class={answer.isDangerous ? "danger" : "primary"} disabled={isBusy || !isSteady}>
              {isBusy ? "Working…" : answer.verb}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
