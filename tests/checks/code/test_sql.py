from tests.support.code import accused, claims_on, fenced, judge, misjudged_outputs, misjudged_twins

SCHEMA = """```sql
CREATE TABLE ports (id INT PRIMARY KEY, town VARCHAR(40), depth REAL);
CREATE TABLE ships (id SERIAL PRIMARY KEY, name TEXT, port_id INT, tons INT, built DATE);
```"""
ROWS = f"""{SCHEMA}
INSERT INTO ports VALUES (1, 'Oban', 7.5), (2, 'Wick', 4.0), (3, 'Ayr', NULL);
INSERT INTO ships (name, port_id, tons)
VALUES ('Tern', 1, 300), ('Skua', 1, 505), ('Auk', 2, 90), ('Gull', NULL, 90);"""
BY_PORT = "SELECT p.town, COUNT(s.id) AS n FROM ports p LEFT JOIN ships s ON s.port_id = p.id GROUP BY p.town"


def sql(text):
    return fenced(text, "sql")


def test_a_statement_is_prepared_against_the_schema():
    statements = [
        "SELECT name FROM ships WHERE ⟨tons¦weight⟩ > 100;",
        "SELECT ⟨p¦s⟩.town FROM ships s JOIN ports p ON p.id = s.port_id;",
        "SELECT s.name FROM ships s JOIN ⟨ports¦harbours⟩ p ON p.id = s.port_id;",
        "SELECT ⟨ships.¦⟩id FROM ships JOIN ports ON ports.id = port_id;",
        "SELECT port_id FROM ships ⟨GROUP BY port_id HAVING COUNT(*) > 1¦WHERE COUNT(*) > 1 GROUP BY port_id⟩;",
        "SELECT name FROM ships ⟨WHERE tons > 1 ORDER BY name¦ORDER BY name WHERE tons > 1⟩;",
        "SELECT name FROM ships WHERE (tons > 1⟨)¦⟩;",
        "INSERT INTO ports (id, town) VALUES (9, 'Leith'⟨¦, 3.5⟩);",
        "SELECT name⟨¦, tons⟩ FROM ships UNION SELECT town FROM ports;",
        "SELECT name, tons FROM ⟨ships¦vessels⟩;",
        "SELECT port_id, SUM(⟨tons¦weight⟩) FROM ships GROUP BY port_id WITH ROLLUP;",
        "SELECT TOP 3 ⟨name¦title⟩ FROM ships;",
        "SELECT EXTRACT(YEAR FROM ⟨built¦launched⟩) FROM ships WHERE name ILIKE $1;",
    ]
    assert misjudged_twins(map(sql, statements), SCHEMA) == []


def test_a_schema_may_be_sketched_or_drawn():
    query = [sql("SELECT ⟨town¦city⟩ FROM ports;")]
    assert misjudged_twins(query, "I have ports(id, town, depth). List the towns.") == []
    assert misjudged_twins(query, "My table ports has columns id, town and depth.") == []
    assert misjudged_twins(query, "Tables:\n- ports (id, town)\n- ships (id, name)\n") == []
    drawn = "Table ports:\n\n| id | town |\n|---|---|\n| 1 | Oban |\n| 2 | Wick |\n"
    assert misjudged_outputs([sql("SELECT COUNT(*) FROM ports;") + "This returns **⟨2¦3⟩**."], drawn) == []


def test_a_schema_may_be_in_another_dialect():
    query = [sql("SELECT ⟨town¦city⟩ FROM ports;")]
    mysql = "CREATE TABLE `ports` (`town` TEXT, `kind` ENUM('sea', 'river'), KEY `by_kind` (`kind`)) ENGINE=InnoDB;"
    postgres = "CREATE TABLE public.ports (id uuid DEFAULT gen_random_uuid(), town text, quays text[]);"
    assert misjudged_twins(query, mysql) == misjudged_twins(query, postgres) == []


def test_a_claimed_result_is_compared_with_the_rows():
    table = "Result:\n\n| town | n |\n|---|---|\n| Oban | 2 |\n| Wick | 1 |\n⟨| Ayr | 0 |\n¦⟩"
    ordered = "Output:\n" + fenced(" name\n------\n⟨ Skua\n Tern¦ Tern\n Skua⟩\n(2 rows)", "")
    responses = [
        sql(BY_PORT + ";") + table,
        sql("SELECT name FROM ships WHERE tons > 100 ORDER BY tons DESC;") + ordered,
        sql("SELECT COUNT(port_id) FROM ships;") + "It returns `⟨3¦4⟩`.",
        sql("SELECT AVG(depth) FROM ports;") + "A null is skipped, so the query returns **⟨5.75¦3.83⟩**.",
        sql("SELECT COUNT(*) FROM ports;  -- 3\nSELECT COUNT(depth) FROM ports;  -- ⟨2¦3⟩"),
        sql("SELECT id, town FROM ports WHERE depth < 5;\n-- id | town\n-- 2  | ⟨Wick¦Ayr⟩"),
        sql("SELECT * FROM ships WHERE port_id = 1;") + "This returns ⟨2¦3⟩ rows.",
    ]
    assert misjudged_outputs(responses, ROWS) == []


def test_another_dialect_is_never_refuted():
    statements = [
        "SELECT DISTINCT ON (port_id) name FROM ships ORDER BY port_id, tons DESC;",
        "SELECT name FROM ships WHERE built > NOW() - INTERVAL '1 year' FETCH FIRST 5 ROWS ONLY;",
        "SELECT name FROM ships WHERE ROWNUM <= 5;",
        "SELECT DATEDIFF(day, built, GETDATE()) FROM [ships] WITH (NOLOCK);",
        "SELECT name FROM ships QUALIFY RANK() OVER (ORDER BY tons) = 1;",
        "SELECT GROUP_CONCAT(name SEPARATOR ', ') FROM ships GROUP BY port_id WITH ROLLUP;",
        "INSERT INTO ports (id, town) VALUES (1, 'Oban') ON DUPLICATE KEY UPDATE town = VALUES(town);",
        "SELECT p.town, x.name FROM ports p, LATERAL (SELECT name FROM ships WHERE port_id = p.id) x;",
        "CREATE FUNCTION one() RETURNS int AS $$ BEGIN RETURN 1; END; $$ LANGUAGE plpgsql;",
        "WHERE tons > 100",
        "SELECT ... FROM <your_table>;",
    ]
    assert accused(map(sql, statements), SCHEMA) == []


def test_a_result_that_depends_on_the_database_or_is_another_querys_refutes_nothing():
    responses = [
        sql("SELECT tons / 2 FROM ships WHERE name = 'Skua';") + "It returns `252.5`.",
        sql("SELECT COUNT(*) FROM ships WHERE name = 'tern';") + "It returns `1`.",
        sql("SELECT name FROM ships ORDER BY tons LIMIT 1;") + "It returns `Gull`.",
        sql("SELECT COUNT(depth) FROM ports;") + "`COUNT(*)` takes nulls too, so the result is **3**.",
    ]
    assert accused(responses, ROWS) == []
    assert accused([sql(BY_PORT + ";") + "Result:\n\n| town | n |\n|---|---|\n| Hull | 7 |\n"], SCHEMA) == []


def test_a_query_that_runs_is_not_thereby_right():
    (claim,) = claims_on(sql("SELECT name FROM ships;"), prompt=ROWS)
    assert (claim.verdict, claim.details) == ("unverified", {"language": "sql"})


def test_a_refutation_quotes_the_line():
    claim = judge(sql("SELECT name\nFROM ships\nWHERE crew > 3;"), prompt=SCHEMA)
    assert claim.reason == "The SQL fails on the given tables; SQLite says: no such column: crew."
    assert (claim.details["line"], claim.evidence[0].text) == (3, "WHERE crew > 3;")


def test_sql_stays_in_the_sandbox_and_an_endless_query_ends(tmp_path):
    endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT COUNT(*) FROM n;"
    writes = f"ATTACH '{tmp_path}/left.db' AS far;\nCREATE TABLE far.t (a);"
    assert accused([sql(endless), sql(writes)], SCHEMA) == []
    assert list(tmp_path.iterdir()) == []
