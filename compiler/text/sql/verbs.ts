/** Each kind of statement, and the words that start one. There is room for 31. */
export const VERBS = {
  read: "",
  insert: "insert",
  update: "update updatetext writetext",
  delete: "delete",
  merge: "merge upsert",
  replace: "replace",
  into: "into",
  create: "create",
  alter: "alter",
  drop: "drop",
  truncate: "truncate",
  rename: "rename",
  comment: "comment",
  grant: "grant",
  revoke: "revoke deny",
  call: "call",
  // After `GO`, SQL Server's clients start a batch, whose first word may name a procedure.
  execute: "execute exec do prepare go",
  copy: "copy",
  load: "load bulk import",
  set: "set reset use declare setuser revert discard",
  begin: "begin start savepoint save",
  commit: "commit end release",
  rollback: "rollback abort",
  lock: "lock unlock",
  pragma: "pragma",
  attach: "attach detach",
  vacuum: "vacuum",
  analyze: "analyze analyse",
  reindex: "reindex",
  refresh: "refresh",
  admin: `backup restore shutdown kill dbcc reconfigure checkpoint waitfor flush purge install uninstall optimize
    repair cluster reassign listen notify`,
};

export type SqlKind = keyof typeof VERBS;

/** Other kinds that may do what a kind does. `REPLACE` overwrites rows, and `SELECT … INTO` makes a table. */
export const NEAR_KINDS: Partial<Record<SqlKind, SqlKind[]>> = {
  insert: ["replace", "into", "copy", "load"],
  update: ["replace"],
  delete: ["replace"],
  create: ["into"],
  alter: ["rename"],
};
