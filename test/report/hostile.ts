export const HOSTILE =
  '"><script>document.title=1</script><img src=x> \\| `*b*` [a](http://x.example) &amp; <!-- \u202e\n# <b>';

/** The same markup in every place where a policy has text of its own. */
export const HOSTILE_POLICY = {
  name: HOSTILE,
  owner: HOSTILE,
  define: { table: { [HOSTILE]: 1 } },
  redact: [`args[${JSON.stringify(HOSTILE)}]`],
  tools: { "pay`<b>": { class: "financial", misuse: HOSTILE, description: HOSTILE, idempotency: "none" } },
  rules: [
    {
      id: HOSTILE.replace(/[\n\u202e]/g, ""),
      tool: "pay`<b>",
      action: "escalate",
      approvers: { group: HOSTILE },
      reason: HOSTILE,
      when: { [`args[${JSON.stringify(HOSTILE)}]`]: HOSTILE },
      if: `args.key in table && args.key.trim() != ${JSON.stringify(HOSTILE)}`,
    },
  ],
};
