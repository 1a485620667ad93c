// Cloudflare's global types clash with Node's, so they are imported by name, and this is the one module declared.
declare module "cloudflare:workers" {
  export class DurableObject {
    protected ctx: import("@cloudflare/workers-types").DurableObjectState;
    protected env: object;
  }
}
