import type { ComponentChildren, JSX } from "preact";
import type { Settings } from "../place.js";

interface SearchFormProps {
  label: string;
  /** Its `text` is the field's value. */
  settings: Settings;
  onSearch(fields: Settings): void;
  /** Further fields. A choice in one of them searches at once. */
  children?: ComponentChildren;
}

export function SearchForm({ label, settings, onSearch, children }: SearchFormProps): JSX.Element {
  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const fields = [...new FormData(event.target as HTMLFormElement)];
    onSearch(Object.fromEntries(fields.map(([name, value]) => [name, String(value).trim()])));
  }
  return (
    <search>
      <form
        class="search"
        onSubmit={submit}
        onChange={({ target, currentTarget }) => target instanceof HTMLSelectElement && currentTarget.requestSubmit()}
      >
        <input
          key={settings.text}
          type="search"
          name="text"
          defaultValue={settings.text}
          maxLength={512}
          placeholder={label}
          aria-label={label}
        />
        <button type="submit">Search</button>
        {children}
      </form>
    </search>
  );
}

interface ChoiceProps {
  name: string;
  label: string;
  settings: Settings;
  /** Labels by value. */
  options: Record<string, string>;
}

export function Choice({ name, label, settings, options }: ChoiceProps): JSX.Element {
  return (
    <select name={name} aria-label={label} value={settings[name] ?? ""}>
      {Object.entries(options).map(([value, words]) => (
        <option value={value}>{words}</option>
      ))}
    </select>
  );
}

/** Links between the pages of a list. */
export function Onward({ newest, older }: { newest?: string; older?: string }): JSX.Element {
  return (
    <p class="row">
      {newest && (
        <a class="button" href={newest}>
          Back to the newest
        </a>
      )}
      {older && (
        <a class="button" href={older}>
          Older
        </a>
      )}
    </p>
  );
}
