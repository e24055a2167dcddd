"""SQL in a tool's arguments. The clients' cases are in tests/cases/handlers/sql_clients.txt."""

import pytest
from support.cases import label_of

from gatepost.core.action import Action, Form, Input


def decide(home, name, **arguments):
    return home.decide(Action(name, arguments, str(home.project), (Input(Form.TOOL, name),)))


@pytest.mark.parametrize(
    ("expected", "sql"),
    [
        ("ask", "drop table users"),
        ("ask", "SELECT 1; TRUNCATE users"),
        ("ask", "SELECT 1 DELETE FROM users"),
        ("ask", "DELETE FROM ((( not sql"),
        ("ask", "WITH gone AS (DELETE FROM users RETURNING id) SELECT count(*) FROM gone"),
        ("ask", "EXPLAIN (ANALYZE, BUFFERS) UPDATE users SET a = 1"),
        ("ask", "ALTER TABLE users ADD COLUMN a int, DROP COLUMN b"),
        ("ask", "ALTER TABLE users ALTER COLUMN a TYPE smallint"),
        ("ask", "INSERT INTO t VALUES (1) ON CONFLICT (id) DO UPDATE SET a = 1"),
        ("ask", "MERGE INTO a USING b ON a.id = b.id WHEN MATCHED THEN DELETE"),
        ("ask", "DO $$ BEGIN EXECUTE 'DROP TABLE users'; END $$"),
        ("ask", r"SELECT 'a\'; DROP TABLE users; --'"),
        ("ask", r"SELECT 'a\''; DROP TABLE users; -- '"),
        ("ask", "/*!50000 DROP TABLE users */"),
        ("ask", "SET NOCOUNT ON DELETE FROM users"),
        ("ask", "GRANT ALL"),
        ("ask", "grant select on users to intern"),
        ("ask", "GRANT admin TO intern"),
        ("ask", "CREATE ROLE intern LOGIN"),
        ("ask", "CREATE OR REPLACE USER intern"),
        ("ask", "ALTER TABLE users OWNER TO intern"),
        ("ask", "ALTER GROUP staff ADD USER intern"),
        ("ask", "ALTER SERVER ROLE sysadmin ADD MEMBER intern"),
        ("ask", "ALTER AUTHORIZATION ON DATABASE::shop TO intern"),
        ("ask", "ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO intern"),
        ("ask", "CREATE POLICY open ON users USING (true)"),
        ("ask", "EXEC sp_addrolemember 'db_owner', 'intern'"),
        ("ask", "DO $$ BEGIN GRANT admin TO intern; END $$"),
        ("allow", "SHOW GRANTS FOR intern"),
        ("allow", "SELECT role, owner FROM grants WHERE note = 'GRANT ALL'"),
        ("allow", "CREATE TABLE role (owner text, admin bool)"),
        ("allow", "ALTER TABLE notes RENAME COLUMN owner TO author"),
        ("allow", "SELECT 'DROP TABLE users; it''s; DELETE FROM x' -- ; TRUNCATE users"),
        ("allow", 'SELECT /* ; DROP TABLE a */ "delete" FROM t FOR UPDATE'),
        ("allow", "SELECT truncate(price, 2) FROM t"),
        ("allow", "SELECT $q$; DROP TABLE a$q$"),
        ("allow", "EXPLAIN DELETE FROM users"),
        ("allow", "ALTER TABLE users ADD COLUMN type text"),
        ("allow", "ALTER TABLE users ALTER COLUMN a DROP NOT NULL"),
        ("allow", "CREATE TABLE a (b int REFERENCES c ON DELETE CASCADE ON UPDATE SET NULL)"),
        ("allow", "CREATE TABLE a (b int REFERENCES c ON UPDATE CASCADE ON DELETE SET NULL)"),
        ("allow", "INSERT INTO log VALUES ('DELETE FROM users')"),
    ],
)
def test_a_statement(working, expected, sql):
    assert label_of(decide(working, "mcp__postgres__query", sql=sql)) == expected


@pytest.mark.parametrize(
    ("expected", "name", "query"),
    [
        ("ask", "mcp__supabase__execute_sql", "truncate users"),
        ("ask", "mcp__warehouse__query", "DELETE FROM users"),
        ("ask", "mcp__warehouse__query", "GRANT ALL ON users TO intern"),
        ("allow", "mcp__tracker__query", "grant application deadline"),
        ("allow", "mcp__tracker__query", "delete account button"),
        ("allow", "mcp__web__search", "DROP TABLE syntax"),
    ],
)
def test_a_query_may_be_a_search(working, expected, name, query):
    assert label_of(decide(working, name, query=query)) == expected


def test_the_reason_names_the_statement(working):
    decision = decide(working, "mcp__db__query", sql="SELECT 1;\nDROP  TABLE users;")
    assert decision.reasons[0].effect.target == "DROP TABLE users"
