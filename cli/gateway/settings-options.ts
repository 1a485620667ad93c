// The options that `serve` and `deploy` share, and the Worker's variables that they become.

import type { Command } from "commander";
import { DEFAULT_UPSTREAM, upstreamName } from "../../runtime/http/upstream.js";
import type { Policy } from "../../runtime/policy.js";
import { readSettings, SettingsError, type Variables } from "../../worker/settings.js";
import { UsageError } from "../support/failure.js";
import { byName, durationMs, repeated, withVariables } from "./arguments.js";
import { addHookOptions, type HookOptions, hooksFrom } from "./hook-options.js";
import { type GatewayKeys, publicKeySet } from "./keys.js";

export interface SettingsOptions extends HookOptions {
  upstream?: string[];
  kind?: string[];
  readHeader?: string[];
  writeHeader?: string[];
  timeout?: string[];
  honoursKeys?: string[];
  jwks?: string;
  issuer?: string;
  audience?: string;
  keepKeys?: string;
  keepTraces?: string;
  approvalsLast?: string;
  reset?: boolean;
}

export function addSettingsOptions(command: Command): Command {
  command
    .optionsGroup("Upstreams (each option repeats; without NAME= it is for the default upstream):")
    .option("--upstream <[name=]url>", "a server that runs tools", repeated)
    .option("--kind <[name=]kind>", "what it speaks: http (the default) or mcp", repeated)
    .option("--read-header <[name=]header>", "a credential for reads, as 'Authorization: Bearer ${VARIABLE}'", repeated)
    .option("--write-header <[name=]header>", "a credential for writes, in the same form", repeated)
    .option("--timeout <[name=]duration>", "how long to wait for an answer (default: 20s)", repeated)
    .option("--honours-keys <[name=]duration>", "how long the upstream itself honours an Idempotency-Key", repeated);
  return addHookOptions(command)
    .optionsGroup("Credentials from an identity provider:")
    .option("--jwks <url>", "where the provider publishes its keys")
    .option("--issuer <issuer>", "the `iss` of its tokens")
    .option("--audience <audience>", "the `aud` of its tokens for this gateway")
    .optionsGroup("Records:")
    .option("--keep-keys <duration>", "how long an idempotency key is kept (default: 30d)")
    .option("--keep-traces <duration>", "how long trace records are kept (default: for ever)")
    .option("--approvals-last <duration>", "how long an approval can be answered and spent (default: 1d)")
    .option("--reset", "accept a policy under which counters or idempotency keys start afresh")
    .optionsGroup("Options:");
}

export function variablesFrom(options: SettingsOptions, keys: GatewayKeys): Variables {
  const optionalMs = (text: string | undefined) => (text === undefined ? undefined : durationMs(text));
  return checked({
    REMIT_KEYS: JSON.stringify(publicKeySet(keys)),
    REMIT_SIGNING_SECRET: keys.signingSecret,
    REMIT_JWKS_URL: options.jwks,
    REMIT_ISSUER: options.issuer,
    REMIT_AUDIENCE: options.audience,
    REMIT_GUARD: JSON.stringify({
      keyRetentionMs: optionalMs(options.keepKeys),
      traceRetentionMs: optionalMs(options.keepTraces),
      approvalMs: optionalMs(options.approvalsLast),
      hookTimeoutMs: optionalMs(options.hookTimeout),
    }),
    REMIT_HOOKS: JSON.stringify(hooksFrom(options)),
    ...upstreamVariables(options),
  });
}

/** The upstreams that the policy's tools name and the options do not give. */
export function missingUpstreams({ info }: Policy, options: SettingsOptions): string[] {
  const given = byName(options.upstream).map(([name]) => name);
  const needed = new Set(info.manifests.filter(({ dryRun }) => !dryRun).map(upstreamName));
  return [...needed].filter((name) => !given.includes(name));
}

function upstreamVariables(options: SettingsOptions): Variables {
  const upstreams = new Map<string, Record<string, unknown>>();
  for (const [name, url] of byName(options.upstream)) {
    if (upstreams.has(name))
      throw new UsageError(`there are two upstreams named \`${name}\``, "name each, as NAME=URL");
    upstreams.set(name, { url });
  }
  const upstream = (name: string, option: string): Record<string, unknown> => {
    const found = upstreams.get(name);
    if (found) return found;
    throw new UsageError(`${option} is for the upstream \`${name}\`, which no --upstream gives`);
  };
  for (const [name, text] of byName(options.kind)) upstream(name, "--kind").kind = text.toLowerCase();
  for (const [name, text] of byName(options.timeout)) upstream(name, "--timeout").timeoutMs = durationMs(text);
  for (const [name, text] of byName(options.honoursKeys)) {
    upstream(name, "--honours-keys").honoursKeysMs = durationMs(text);
  }

  const headers = new Map<string, Record<"read" | "write", Record<string, string>>>();
  for (const use of ["read", "write"] as const) {
    for (const [name, line] of byName(options[`${use}Header`])) {
      upstream(name, `--${use}-header`);
      const sets = headers.get(name) ?? { read: {}, write: {} };
      headers.set(name, { ...sets, [use]: { ...sets[use], ...parseHeader(line) } });
    }
  }

  return {
    REMIT_UPSTREAMS: JSON.stringify(Object.fromEntries(upstreams)),
    // Set even when empty. Cloudflare keeps a secret that is left out, and it would go to whichever address comes next.
    REMIT_UPSTREAM_HEADERS: JSON.stringify(Object.fromEntries(headers)),
  };
}

function parseHeader(line: string): Record<string, string> {
  const [, name, template] = /^([^:\s]+):(.*)$/s.exec(line) ?? [];
  if (!name || !template) throw new UsageError("a header is not in the form 'Name: value'");
  return { [name]: withVariables(template, `the header ${name}`).trim() };
}

function checked(variables: Variables): Variables {
  try {
    readSettings(variables);
  } catch (error) {
    throw error instanceof SettingsError ? new UsageError(inOptions(error.message)) : error;
  }
  return Object.fromEntries(Object.entries(variables).filter(([, value]) => value !== undefined));
}

/** The Worker speaks of its variables, and the user typed options. */
function inOptions(message: string): string {
  const named = (option: string, name: string) => (name === DEFAULT_UPSTREAM ? option : `${option} for ${name}`);
  return message
    .replace(/REMIT_UPSTREAMS\.(\S+)\.(url|kind|timeoutMs)\b/g, (_, name, key) =>
      named({ url: "--upstream", timeoutMs: "--timeout" }[key as string] ?? `--${key}`, name),
    )
    .replace(/REMIT_UPSTREAM_HEADERS\.(\S+?)\.(read|write)\./g, (_, name, use) => `${named(`--${use}-header`, name)}, `)
    .replace(/REMIT_(JWKS|ISSUER|AUDIENCE)(_URL)?/g, (_, name) => `--${name.toLowerCase()}`);
}
