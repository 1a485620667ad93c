import { describe, expect, test } from "vitest";
import { conditionFrom, policyFrom } from "../support/policy.js";

const is = (kinds) => {
  const condition = conditionFrom({ when: { "args.query": { sql: kinds } } });
  return (query) => condition({ args: { query } });
};
const [read, drop, remove] = [is("read"), is("drop"), is("delete")];

const allowing = (kinds) => {
  const policy = policyFrom({ rules: [{ tool: "t", action: "allow", when: { "args.query": { sql: kinds } } }] });
  return (query) => policy.evaluate({ tool: "t", args: { query } }).action === "allow";
};

test.each([
  "select 1",
  "SELECT commit sha FROM backup b JOIN checkpoint c ON c.id = b.id WHERE b.ok ORDER BY commit",
  "SELECT * FROM backup",
  "SELECT k, v FROM t, jsonb_each(t.data) e(k, v)",
  "\uFEFFSeLeCt 1;;\r\n",
  "--list\r\nSELECT 1 /* ; drop */ -- ; drop\r\n;",
  "SELECT 'it''s; DROP TABLE t', \"drop\", `update`, [delete], t.update, created_at FROM t",
  'SELECT * FROM t WHERE city = "Oslo; drop" AND n IN (1, 2.5e-3, .5, 0xFF) AND NOT (a OR (b))',
  "SELECT c.name, COUNT(*), Sum(o.total) FROM c LEFT JOIN o USING (id) GROUP BY ROLLUP (1) HAVING (avg(x) > 1)",
  "SELECT rank() OVER (PARTITION BY (a) ORDER BY b DESC ROWS BETWEEN 1 PRECEDING AND CURRENT ROW) FROM t",
  "SELECT sum(a) FILTER (WHERE b), percentile_cont(0.5) WITHIN GROUP (ORDER BY a) FROM t WINDOW w AS (ORDER BY a)",
  'WITH RECURSIVE n(i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n), "m"(j) AS MATERIALIZED (SELECT 1) SELECT 1',
  "SELECT * FROM (WITH a(x) AS (SELECT 1) SELECT x FROM a) b(y), unnest(z) WITH ORDINALITY AS u(v, i)",
  "SELECT * FROM generate_series(1, 9) g(n) JOIN (VALUES (1)) v(n) ON (g.n = v.n)",
  "(SELECT 1) UNION (SELECT 2) EXCEPT (SELECT 3)",
  "SELECT CAST(a AS DECIMAL(10, 2)), b::numeric(10,2), CAST(c AS CHAR CHARACTER SET utf8) FROM t",
  "SELECT replace(a, 'x', 'y'), truncate(b, 2), insert(c, 1, 2, 'z'), left(d, 1) FROM t",
  "SELECT open, close, comment, start, load, copy, commit, backup FROM t WHERE commit IS NULL ORDER BY commit DESC",
  "SELECT CASE WHEN (a) THEN (1) ELSE (2) END value FROM t",
  "SELECT data->>'a', data #>> '{b}', tags[1], ARRAY[[1, 2], [3, 4]] FROM t WHERE id = $1 OR id = ? OR id = :id",
  "SELECT * FROM t WHERE a LIKE 'x\\_%' ESCAPE '\\'",
  "SELECT * FROM t WHERE b ~ '\\d+'",
  "SELECT prénom, 名前 FROM élèves WHERE ville = 'Zürich'",
  "SELECT [o].[id], `o`.`total`, o.* FROM [dbo].[orders] o JOIN pg_catalog.pg_class ON 1 = 1",
  "SELECT TOP (5) * FROM [Order Details] WITH (NOLOCK)",
  "SELECT * FROM t USE INDEX (i) LIMIT 5",
  "SELECT DISTINCT ON (a) date_trunc('month', b), EXTRACT(YEAR FROM b) FROM t FETCH FIRST 5 ROWS ONLY",
  "EXPLAIN (ANALYZE, FORMAT JSON) WITH a(x) AS (SELECT 1) SELECT 1",
  "EXPLAIN QUERY PLAN SELECT 1",
  `select nation, o_year, sum(amount) as profit, stddev_samp(amount) / nullif(avg(amount), 0) cv
   from (select n.name as nation, extract(year from o.placed) o_year, l.price * (1 - l.discount) as amount
         from lineitem l inner join orders o on (o.id = l.order_id), nation n
         where o.placed >= date '1995-01-01' + interval '3' month and substring(n.code from 1 for 2) in ('13', '31')
           and not exists (select * from returns r where r.id = l.id) and l.price > all (select 0.2 * avg(price) from part)
        ) as profit group by grouping sets ((nation, o_year), ()) order by nation nulls last, o_year desc limit 10 offset 5`,
  "SELECT GROUP_CONCAT(DISTINCT a ORDER BY a SEPARATOR ';'), IF(b, 1, 0), DATE_SUB(NOW(), INTERVAL 7 DAY) FROM `s`.`t`",
  "SELECT lag(a, 1) IGNORE NULLS OVER w, b AT TIME ZONE ('UTC'), c IS NOT DISTINCT FROM (d) FROM t CROSS APPLY (SELECT 1) x",
  "SELECT key, value, share, no FROM t WHERE key IN ('a') ORDER BY CASE WHEN a THEN 1 END, value",
  "SHOW TABLES",
  "SHOW CREATE TABLE t",
  "DESCRIBE t",
  "VALUES (1)",
])("reads: %s", (query) => {
  expect([read(query), drop(query)]).toEqual(["true", "false"]);
});

test.each([
  ["WITH gone AS (DELETE FROM t RETURNING *) SELECT * FROM gone", "delete"],
  ["WITH a AS (SELECT 1) REPLACE INTO t SELECT * FROM a", "replace"],
  ["EXPLAIN ANALYZE UPDATE t SET a = 1", "update"],
  ["EXPLAIN ANALYZE REFRESH MATERIALIZED VIEW v", "refresh"],
  ["EXPLAIN PRAGMA writable_schema = 1", "pragma"],
  ["SELECT 1 DROP TABLE t", "drop"],
  ["SELECT 1DROP TABLE t", "drop"],
  ["SELECT 1.drop TABLE t", "drop"],
  ["SELECT 1eTRUNCATE TABLE t", "truncate"],
  ["SHOW TABLES CREATE TABLE t (a int)", "create"],
  ["/**/dRoP/**/TABLE t", "drop"],
  ["ALTER TABLE t DROP COLUMN c", "drop"],
  ["INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET b = 1", "update"],
  ["SELECT * INTO copy FROM t", "into"],
  ["SELECT a FROM t INTO OUTFILE '/tmp/x'", "into"],
  ["COPY (SELECT 1) TO PROGRAM 'x'", "copy"],
  ["ATTACH 'x.db' AS x", "attach"],
  ["START TRANSACTION", "begin"],
])("%s is %s", (query, kind) => {
  expect([is(kind)(query), read(query)]).toEqual(["true", "false"]);
});

test.each([
  "SELECT pg_sleep(9)",
  "SELECT setval /* */ ('s', 1)",
  'SELECT "pg_terminate_backend"(1)',
  "SELECT mine.count(1)",
  "SELECT (9).close_month",
  "SELECT n.pg_terminate_backend FROM generate_series(1, 9) n",
  'SELECT n.U&"pg_sl\\0065ep" FROM generate_series(1, 9) n',
  "SELECT $count(1)",
  "SELECT écount(1)",
  "SELECT DISTINCT ON (a) f(b) FROM t",
  "SELECT TOP (1) f(b) FROM t",
  "WITH a AS (SELECT f(1)) SELECT 1",
  "WITH a AS (SELECT 1) SELECT 1, f(1)",
  "WITH a AS (SELECT 1) (SELECT 1) ORDER BY f(1)",
  "SELECT * FROM t START WITH f(1)",
  "SELECT * FROM a, f(1)",
  "SELECT * FROM t FOR UPDATE",
  "WITH a AS (SELECT * FROM t FOR UPDATE) SELECT 1",
  "WITH a AS (SELECT * FROM t FOR NO KEY UPDATE) SELECT 1",
  "SELECT * FROM (SELECT * FROM t FOR SHARE) a",
  "SELECT * FROM t LOCK IN SHARE MODE",
  "SELECT * FROM t WITH (UPDLOCK)",
  "SELECT NEXT VALUE FOR s",
  "SELECT s.nextval FROM dual",
  "SELECT * FROM 'pragma_optimize'",
  "SELECT @a := 1",
  "SELECT 1 SHUTDOWN",
  "SELECT @from SHUTDOWN",
  "SELECT * FROM #table SHUTDOWN",
  "SELECT * FROM t.[from] SHUTDOWN",
  "SELECT * FROM t éfrom SHUTDOWN",
  "SELECT 1 a DISABLE TRIGGER x ON t",
  "SELECT 1 SET ROWCOUNT 1",
  "SELECT sleep 1.e(5)",
  "sp_who",
  "EXPLAIN",
])("may not only read: %s", (query) => {
  expect([read(query), drop(query)]).toEqual(["unknown", "false"]);
});

test.each([
  "SELECT 'a\\'; SELECT 1; --'",
  "SELECT 'a\\''; SELECT 1; --'",
  'SELECT "a\\"; SELECT 1; --"',
  "SELECT 'x\\', E'a'\n'\\''; SELECT 1; --'",
  "SELECT $$;$$",
  "SELECT $q$'$q$; SELECT 1; --'",
  "SELECT `a;b`",
  "SELECT [a;b]",
  "SELECT [a]]']; SELECT 1; --'",
  "SELECT $a('); SELECT 1; --'",
  "SELECT 1 # '\n; SELECT 1; -- '",
  "SELECT 1 --1; SELECT 1",
  "SELECT 1 -- a\r; SELECT 1",
  "SELECT 1 /* /* */ ; SELECT 1 /* */ */",
  "SELECT 1 /*! , 2 */",
  "SELECT 1 /*M!100100 , 2 */",
  "SELECT 'a",
  "SELECT 1 /* a",
  "SELECT '\0'",
  "SELECT 'x' \\gexec",
  ".shell ls",
  "EXEC('DR' + 'OP TABLE t')",
  "SELECT dblink_exec('x', 'y')",
  "SELECT \u00a0DROP TABLE t",
  "",
  " ; -- nothing",
])("cannot tell: %j", (query) => {
  expect(drop(query)).toBe("unknown");
  expect(allowing("read")(query)).toBe(false);
});

describe("a rule that allows a kind", () => {
  test.each([
    ["insert", "INSERT INTO t (a) SELECT a FROM u"],
    ["update", "UPDATE t SET a = 1"],
    ["create", "CREATE OR REPLACE VIEW v AS SELECT 1"],
    ["create", "CREATE TABLE t (a int REFERENCES u ON DELETE SET NULL ON UPDATE CASCADE)"],
    ["grant", "GRANT INSERT, UPDATE ON t TO ann"],
    [["insert", "update"], "INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET b = 1"],
    [["BEGIN", "read", "commit"], "BEGIN; SELECT 1; COMMIT"],
  ])("%s allows %s", (kinds, query) => expect(allowing(kinds)(query)).toBe(true));

  test.each([
    ["insert", "WITH gone AS (DELETE FROM t RETURNING *) INSERT INTO u SELECT * FROM gone"],
    ["insert", "INSERT OR REPLACE INTO t VALUES (1)"],
    ["insert", "INSERT INTO t VALUES (1) SHUTDOWN"],
    ["insert", "INSERT INTO t SELECT dblink_exec('x', 'y')"],
    ["insert", "INSERT INTO t VALUES (1) SELECT * INTO u FROM t"],
    ["update", "UPDATE t SET a = 1 SET ROWCOUNT 1"],
    ["set", "SET NOCOUNT ON DELETE FROM t"],
    ["read", "SELECT 1; VACUUM"],
  ])("%s does not allow %s", (kinds, query) => expect(allowing(kinds)(query)).toBe(false));
});

test("REPLACE may delete", () => expect(remove("REPLACE INTO t VALUES (1)")).toBe("unknown"));

test("each statement is a walk of its own", () => {
  const policy = policyFrom({ rules: [{ tool: "t", action: "allow", when: { "args.query": { sql: "read" } } }] });
  const { walks } = policy.explain({ tool: "t", args: { query: "select ';' ; -- why\n delete from t;" } });
  expect(walks.map(({ part, decision }) => [part, decision.action])).toEqual([
    ["select ';'", "allow"],
    ["delete from t", "block"],
  ]);
  const codeOf = (count) => policy.evaluate({ tool: "t", args: { query: "select [a];".repeat(count) } }).code;
  expect([10_000, 10_001, 300_000].map(codeOf)).toEqual(["matched", "too_large", "too_large"]);
});

test.each([
  ["select", "write `read`"],
  ["exec", "write `execute`"],
  ["dorp", "did you mean `drop`"],
])("the kind %s is a mistake", (kind, help) => expect(() => is(kind)).toThrow(help));

test.each([
  ["SELECT * FROM unnest(a) WITH ORDINALITY t(x, i)", "true"],
  ["SELECT STUFF((SELECT ',' + n FROM t FOR XML PATH('')), 1, 1, '')", "true"],
  ["SELECT * FROM JSON_TABLE(d, '$[*]' COLUMNS(a INT PATH '$.a')) j", "true"],
  ["SELECT timestamp_diff(a, b, DAY), arg_max(a, b), current_setting('TimeZone') FROM t", "true"],
  ["SELECT go, t.go FROM t WHERE language = 'go'", "true"],
  ["SELECT ordinality, close_month(1) FROM t", "unknown"],
  ["SELECT 1\nGO\nclose_month 12", "unknown"],
])("%j is a read: %s", (query, truth) => {
  expect(read(query)).toBe(truth);
});
