export interface SourceFile {
  /** As shown in messages. */
  name: string;
  text: string;
}

/** A file's text as the parser and every span see it: no byte order mark, and line feeds alone. */
export function asParsed(text: string): string {
  return text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
}

/** A range of a file's text, in UTF-16 offsets. */
export interface Span {
  file: SourceFile;
  start: number;
  end: number;
}

/** Text from a policy, with where its value stands in the file. */
export interface SourceText {
  text: string;
  span: Span;
}

/** Takes a mistake in a policy. The caller carries on, so that one run finds every mistake. */
export type Report = (span: Span, message: string, help?: string) => void;

/** A mistake in a piece of text, for a caller that knows where the text stands. */
export interface Problem {
  message: string;
  help?: string;
}

/** Wherever a policy is named by its path, this tells a compiled module from YAML. */
export function isModulePath(path: string): boolean {
  return /\.wasm$/i.test(path);
}
