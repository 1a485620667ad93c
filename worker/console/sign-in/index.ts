// The public page's script. It gets a token, fetches the console with it, and starts that.

import { type AppAnswer, CODE_PREFIX, CONSOLE_PATHS, type SignedIn } from "../protocol.js";

/** What the console's bundle defines. */
declare const remitConsole: { start(signedIn: SignedIn): void };
declare const trustedTypes: { createPolicy(name: string, rules: ScriptRules): ScriptRules } | undefined;

interface ScriptRules {
  createScript(text: string): string;
}

// Session storage belongs to one tab and one origin. A cookie would also go to every other port of 127.0.0.1.
const TOKEN_KEY = "token";
const MESSAGE_KEY = "message";

const form = document.querySelector("form") as HTMLFormElement;
const tokenField = document.getElementById("token") as HTMLInputElement;
const message = document.getElementById("message") as HTMLElement;

form.addEventListener("submit", (event) => {
  event.preventDefault();
  form.hidden = true;
  openConsole(tokenField.value.trim().replace(/^Bearer\s+/i, "")).catch(askForToken);
  form.reset();
});
// A link that is pasted into an open tab changes only the fragment.
addEventListener("hashchange", () => location.hash.startsWith(CODE_PREFIX) && location.reload());
resume().catch(askForToken);

async function resume(): Promise<void> {
  if (location.hash.startsWith(CODE_PREFIX)) {
    const code = location.hash.slice(CODE_PREFIX.length);
    history.replaceState(null, "", location.pathname);
    const { token } = await ask<{ token: string }>(CONSOLE_PATHS.signIn, { method: "POST", body: code });
    return openConsole(token);
  }
  const token = sessionStorage.getItem(TOKEN_KEY);
  if (token) return openConsole(token);
  askForToken({ message: sessionStorage.getItem(MESSAGE_KEY) ?? "" });
  sessionStorage.removeItem(MESSAGE_KEY);
}

function askForToken(cause: { message: string }): void {
  message.textContent = cause.message;
  form.hidden = false;
  tokenField.focus();
}

async function openConsole(token: string): Promise<void> {
  if (!/^[\x21-\x7e]+$/.test(token)) throw new Error("That is not a token: it holds a space or a stray character.");
  const headers = { authorization: `Bearer ${token}` };
  const { script, style, viewer } = await ask<AppAnswer>(CONSOLE_PATHS.app, { headers });
  // The page's security policy names the hashes of these two, so nothing else can be run in this way.
  const rules: ScriptRules = { createScript: (text) => text };
  const trusted = typeof trustedTypes === "undefined" ? rules : trustedTypes.createPolicy("remit", rules);
  document.head.append(
    Object.assign(document.createElement("style"), { textContent: style }),
    Object.assign(document.createElement("script"), { text: trusted.createScript(script) }),
  );
  sessionStorage.setItem(TOKEN_KEY, token);
  if (typeof remitConsole === "undefined") throw new Error("The gateway has been updated. Reload the page.");
  remitConsole.start({ token, viewer, signOut });
}

function signOut(reason: string): void {
  sessionStorage.removeItem(TOKEN_KEY);
  sessionStorage.setItem(MESSAGE_KEY, reason);
  location.reload();
}

async function ask<Answer>(path: string, init: RequestInit): Promise<Answer> {
  const response = await fetch(path, init).catch(() => undefined);
  const answer = await response?.json().catch(() => undefined);
  if (response?.ok && answer) return answer;
  throw new Error(answer?.reason ?? "The gateway did not answer. Reload the page to try again.");
}
