import { REDACTED } from "../policy.js";
import type { Upstream } from "./upstream.js";

/** Other headers, such as an API's version, hold values that belong in its answers. */
const SECRET_HEADER = /auth|key|token|secret|password|cookie|credential|signature/i;
/** Anything shorter would be found in answers by chance. */
const MIN_SECRET_LENGTH = 8;

/** Gives a function that takes an upstream's credentials out of its answers, since some errors quote them. */
export function secretRemover({ headers }: Upstream): (text: string) => string {
  const secrets = [...Object.entries(headers.read), ...Object.entries(headers.write)]
    .filter(([name]) => SECRET_HEADER.test(name))
    .flatMap(([, value]) => secretsIn(value))
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), secret.replaceAll("/", "\\/")]);
  const longestFirst = [...new Set(secrets)].sort((left, right) => right.length - left.length);
  return (text) => longestFirst.reduce((rest, secret) => rest.replaceAll(secret, REDACTED), text);
}

function secretsIn(headerValue: string): string[] {
  const [, scheme, secret = headerValue] = /^(\w+) +(.+)$/.exec(headerValue) ?? [];
  if (scheme?.toLowerCase() !== "basic") return [secret];
  // With no password, the user name is the key.
  const [user = "", ...password] = Buffer.from(secret, "base64").toString().split(":");
  return [secret, password.join(":") || user];
}
