# Uses each kind of table that an image can hold, and keeps its keys and counters for as long as the samples.
tools:
  refund:
    class: financial
    misuse: Pays a case twice.
    args: { required: [case_id, amount], properties: { case_id: { type: string }, amount: { type: number } } }
    idempotency: { key: [args.case_id], window: 36500d }
    remember: { cases: args.case_id }
rules:
  - { id: remembered, tool: refund, action: block, if: "args.case_id == 'second' && 'first' in history.cases" }
  - { id: small, tool: refund, action: allow, when: { args.amount: { lte: 100 }, args.case_id: { matches: "^[a-z]+$" } } }
  - { id: large, tool: refund, action: escalate, reason: "A person approves ${args.amount}." }
  - { id: shell, tool: run, action: allow, when: { args.line: { command: [ls, git status] } } }
  - { id: path, tool: read, action: allow, when: { args.path: { glob: /srv/**/*.md } } }
  - { id: query, tool: query, action: allow, when: { args.text: { sql: read } } }
  - { id: web, tool: fetch*, action: allow, when: { args.url: { host: "*.example.com" } } }
limits:
  - { id: ever, tool: refund, sum: args.amount, max: 400 }
