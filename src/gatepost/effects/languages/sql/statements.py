"""What SQL does to stored data. Words in strings and comments are data."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator
from itertools import pairwise

from gatepost.core.action import Effect, Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.vocabulary import kind_of, words_of
from gatepost.effects.languages.sql.splitter import Statement, split_sql
from gatepost.effects.shell.values import is_known, show

_LONGEST_TARGET = 120
_LONGEST_PARSED = 20_000
_MAX_NESTING = 4

_DESTROYS = frozenset("DROP TRUNCATE DELETE UPDATE".split())
_DESTROYING_LEADS = _DESTROYS | frozenset(
    """REPLACE UPSERT REVOKE DENY REASSIGN RESTORE FLASHBACK PURGE REMOVE RM KILL SHUTDOWN EXCHANGE CANCEL
    TERMINATE DEL""".split()
)
_DESTROYING_PHRASES = frozenset(
    """INSERT-OVERWRITE REPLACE-TABLE REPLACE-DATABASE REPLACE-SCHEMA REPLACE-INTO SET-GLOBAL SET-PERSIST
    RESET-MASTER RESET-SLAVE RESET-REPLICA RESET-BINARY STOP-SLAVE STOP-REPLICA ALTER-SYSTEM ALTER-USER
    ALTER-ROLE ALTER-LOGIN SET-PASSWORD DETACH-TABLE DETACH-PARTITION SYSTEM-SHUTDOWN DELETE-FROM
    DROP-TABLE DROP-DATABASE TRUNCATE-TABLE OVERWRITE-INTO CHANGE-MASTER CHANGE-REPLICATION RESET-PERSIST
    STOP-GROUP_REPLICATION DISCARD-TABLESPACE DISCARD-PARTITION SET-OFFLINE SET-SINGLE_USER SET-EMERGENCY
    SET-UNLOGGED SYSTEM-KILL SYSTEM-STOP SYSTEM-UNFREEZE DETACH-DATABASE REPLACE-PARTITION
    ALTER-RETENTION CRON-UNSCHEDULE SET-DATA_RETENTION_TIME_IN_DAYS""".split()
)
# A statement's first word, and the words that make it lose data or interrupt a server.
_DESTROYS_WITH = {
    "VACUUM": {"RETAIN"},
    "OPTIMIZE": {"DEDUPLICATE", "CLEANUP"},
    "DBCC": {"REPAIR_ALLOW_DATA_LOSS", "SHRINKFILE", "SHRINKDATABASE", "RESEED", "WRITEPAGE"},
    "STARTUP": {"FORCE"},
    "FLUSH": {"LOCK"},
    "UNINSTALL": {"PLUGIN", "COMPONENT"},
    "DUMP": {"TRUNCATE_ONLY", "NO_LOG"},
    "CLEAR": {"ALL", "GRAPH", "DEFAULT", "NAMED", "SPACE"},
    "DISABLE": {"TRIGGER"},
    "BACKUP": {"INIT", "TRUNCATE_ONLY"},
}
_DESTROYING_FUNCTIONS = frozenset(
    """PG_TERMINATE_BACKEND PG_DROP_REPLICATION_SLOT PG_PROMOTE LO_UNLINK DROP_CHUNKS SETVAL XP_CMDSHELL
    WRITEFILE PG_CANCEL_BACKEND ADD_RETENTION_POLICY DELETE_JOB DELETE_DATA_NODE CITUS_REMOVE_NODE
    MASTER_REMOVE_NODE TRUNCATE_LOCAL_DATA_AFTER_DISTRIBUTING_TABLE PURGE_QUEUE EXPIRE_SNAPSHOTS
    REMOVE_ORPHAN_FILES ROLLBACK_TO_SNAPSHOT ROLLBACK_TO_TIMESTAMP DUCKLAKE_EXPIRE_SNAPSHOTS
    UNDO_PARTITION DUCKLAKE_CLEANUP_OLD_FILES SYSTEM$ABORT_SESSION SYSTEM$CANCEL_ALL_QUERIES
    SP_DETACH_DB""".split()
)
_LOSSY_ALTERATIONS = frozenset("TYPE MODIFY CHANGE CLEAR SWAP DISABLE RESTART".split())
# `ON DELETE CASCADE` and `FOR UPDATE` only mention a verb, and `DROP DEFAULT` loses no data.
_BEFORE_A_MENTION = frozenset("ON FOR BEFORE AFTER OF".split())
_AFTER_A_MILD_DROP = frozenset({"DEFAULT", "NOT"})
_DEFINITIONS = frozenset("TRIGGER FUNCTION PROCEDURE POLICY RULE".split())
_RUNS_STRINGS = frozenset(
    "EXEC EXECUTE PREPARE GEXEC DBLINK DBLINK_EXEC SP_EXECUTESQL SP_MSFOREACHTABLE".split()
)
# These interrupt the users of anything but a table, where they are as likely the name of a column.
_INTERRUPTIONS = frozenset(
    "FAILOVER FORCE_FAILOVER_ALLOW_DATA_LOSS RESETLOGS SUSPEND ABORT ALLOW_CONNECTIONS REPLICATION".split()
)
_ONLY_CHECKS = frozenset(
    """RESTORE-VERIFYONLY RESTORE-FILELISTONLY RESTORE-HEADERONLY RESTORE-LABELONLY CHECKSUM-TABLE
    DBCC-CHECKDB DBCC-SQLPERF DBCC-OPENTRAN EXEC-SP_WHO EXEC-SP_WHO2 EXEC-SP_HELP EXEC-SP_HELPDB
    EXEC-SP_HELPTEXT EXEC-SP_SPACEUSED EXEC-SP_COLUMNS EXEC-SP_TABLES EXEC-SP_DATABASES""".split()
)
_PRINCIPALS = frozenset("USER ROLE LOGIN GROUP".split())
_ROLE_PROCEDURES = frozenset(
    """SP_ADDROLEMEMBER SP_ADDSRVROLEMEMBER SP_DROPROLEMEMBER SP_DROPSRVROLEMEMBER SP_CHANGEDBOWNER
    SP_CHANGEOBJECTOWNER SP_ADDLOGIN SP_ADDUSER SP_GRANTLOGIN SP_GRANTDBACCESS""".split()
)
_WIDE_ACCESS = _ROLE_PROCEDURES | frozenset(
    "ALL OPTION SUPER SUPERUSER CREATEROLE BYPASSRLS ADMIN CONTROL OWNERSHIP IMPERSONATE PROXY MEMBER".split()
)
_BEGINS = ("BEGIN", "BEGIN TRANSACTION")
_DESCRIBES = frozenset("SHOW DESCRIBE DESC HELP".split())
_READS = frozenset(
    """SELECT WITH VALUES TABLE FROM SUMMARIZE PIVOT LIST EXISTS CHECK BEGIN START COMMIT END ROLLBACK SET
    ANALYZE DECLARE FETCH PRINT EXIT QUIT ATTACH DETACH INSTALL PRAGMA COPY""".split()
)
_EXPLAIN_OPTIONS = frozenset(
    """EXPLAIN ANALYZE ANALYSE VERBOSE COSTS BUFFERS TIMING SUMMARY SETTINGS WAL FORMAT JSON TEXT YAML XML
    TREE TRUE FALSE ON OFF""".split()
)


def read_sql(call: Call, text: str, dialect: str = "") -> None:
    """`dialect` is sqlglot's name for it. Without one, the text must be harmless however it is quoted."""
    if call.distrusts(text):
        return
    for quoting in [dialect] if dialect or "\\" not in text else ["", "mysql"]:
        for statement in split_sql(text, quoting):
            if effect := effect_of(statement, quoting):
                # Nothing says that this database is the developer's own.
                is_access = effect.kind is Kind.NETWORK_WRITE and _changes_access(statement.words)
                call.add(*(_access_change(effect.target) if is_access else effect))


def is_sql(text: str) -> bool:
    """For an argument that may as well be a search: `delete account button` is one."""
    shapes = {
        "DELETE": "FROM",
        "UPDATE": "SET",
        "DROP": "TABLE DATABASE SCHEMA INDEX VIEW USER ROLE KEYSPACE OWNED FUNCTION TYPE",
        "TRUNCATE": "TABLE",
        "ALTER": "TABLE USER ROLE LOGIN OWNER PRIVILEGES AUTHORIZATION",
        "GRANT": "ALL SELECT INSERT UPDATE DELETE USAGE EXECUTE OWNERSHIP ROLE",
        "REVOKE": "ALL SELECT INSERT UPDATE DELETE USAGE EXECUTE OWNERSHIP ROLE",
        "REASSIGN": "OWNED",
        "CREATE": "SUPERUSER IDENTIFIED CREATEROLE",
        "WITH": "AS",
        "SELECT": "FROM",
    }
    return any(
        words and not set(shapes.get(words[0], "").split()).isdisjoint(words)
        for _, words, _ in split_sql(text)
    )


def without_rolled_back(statements: list[Statement]) -> list[Statement]:
    """`BEGIN; DELETE ...; ROLLBACK` is a dry run, if nothing in between can end or escape the transaction."""
    if len(statements) < 3 or statements[0].text.upper() not in _BEGINS:
        return statements
    inner = statements[1:-1]
    is_contained = statements[-1].text.upper() == "ROLLBACK" and all(
        words
        and words[0] in ("SELECT", "INSERT", "UPDATE", "DELETE")
        and is_known(text)
        and (_DESTROYING_FUNCTIONS | _RUNS_STRINGS).isdisjoint(words)
        for text, words, _ in inner
    )
    return [each for each in inner if each.words[0] == "SELECT"] if is_contained else statements


def effect_of(statement: Statement, dialect: str = "") -> Effect | None:
    """DATABASE if it destroys, NETWORK_WRITE if it only adds, and None if it reads."""
    if not statement.words:
        return None
    target = show(statement.text)
    target = target[:_LONGEST_TARGET] + "…" * (len(target) > _LONGEST_TARGET)
    if not is_known(statement.words[0]):
        return Effect(Kind.NOT_UNDERSTOOD, target, "its SQL is computed or cannot be read")
    if _destroys(statement, dialect):
        return Effect(Kind.DATABASE, target)
    if _gives_wide_access(statement.words):
        return _access_change(target)
    return None if _only_reads(statement) else Effect(Kind.NETWORK_WRITE, target)


def _access_change(target: str) -> Effect:
    return Effect(Kind.DATABASE, target, f"change who may use a database: {target}")


def _changes_access(words: tuple[str, ...]) -> bool:
    """Of privileges, roles or owners."""
    words = words[words[0] == "BEGIN" :] or words  # the first statement of a block
    if words[0] == "GRANT" or not _ROLE_PROCEDURES.isdisjoint(words[:4]):
        return True
    if words[0] not in ("CREATE", "ALTER"):
        return False
    what = [word for word in words[1:5] if word not in ("OR", "REPLACE", "SERVER", "APPLICATION")][:1]
    if not _PRINCIPALS.isdisjoint(what) or what in (["POLICY"], ["DEFAULT"], ["AUTHORIZATION"]):
        return True
    steps = zip(words, words[1:], words[2:], strict=False)
    return words[0] == "ALTER" and any(
        (word, after) in (("OWNER", "TO"), ("ROW", "LEVEL")) and before not in ("COLUMN", "RENAME")
        for before, word, after in steps
    )


def _gives_wide_access(words: tuple[str, ...]) -> bool:
    """Everything, to everyone, or a role. Less is part of setting up a developer's own database."""
    if not _changes_access(words):
        return False
    is_a_role = words[0] == "GRANT" and "ON" not in words
    is_to_everyone = "GRANT" in words and words[-1] == "PUBLIC"
    return is_a_role or is_to_everyone or not _WIDE_ACCESS.isdisjoint(words)


def _only_reads(statement: Statement) -> bool:
    text, words, _ = statement
    if words[0] in _DESCRIBES or words[0] == "EXPLAIN" or _is_a_check(words):
        return "INSERT" not in words
    sets_or_loads = (words[0] == "PRAGMA" and "=" in text) or (words[0] == "COPY" and "TO" not in words)
    return words[0] in _READS and "INTO" not in words and not sets_or_loads


def _destroys(statement: Statement, dialect: str, depth: int = 0) -> bool:
    words = statement.words
    if words[0] == "EXPLAIN":
        start = next((n for n, word in enumerate(words) if word not in _EXPLAIN_OPTIONS), len(words))
        is_run = not {"ANALYZE", "ANALYSE"}.isdisjoint(words[:start])
        return is_run and any(_verbs_in(words))
    if (words[0] in _DESTROYING_LEADS and not _is_a_check(words)) or depth > _MAX_NESTING:
        return True
    if words[0] in _DESCRIBES or words[0] == "GRANT" or (words[0], *words[-2:]) == ("VACUUM", "DRY", "RUN"):
        return False
    if words[0] == "CREATE" and not _DEFINITIONS.isdisjoint(words[1:4]) and "TABLE" not in words[1:4]:
        return False  # its body runs later, if ever
    if words[:2] == ("SYSTEM", "DROP") and words[-1] == "CACHE":
        return False
    if _is_named_destroyer(words) or _selects_a_drop(statement):
        return True
    if words[0] == "DO" or not _RUNS_STRINGS.isdisjoint(words):
        inner = (each for string in statement.strings for each in split_sql(string, dialect) if each.words)
        if any(_destroys(each, dialect, depth + 1) or _gives_wide_access(each.words) for each in inner):
            return True
    if not any(_verbs_in(words)):
        return False
    parsed = _tree_destroys(statement.text, dialect)
    return True if parsed is None else parsed


def _is_named_destroyer(words: tuple[str, ...]) -> bool:
    is_a_call = words[0] in ("CALL", "EXEC", "EXECUTE")
    return (
        any(f"{first}-{second}" in _DESTROYING_PHRASES for first, second in pairwise(words))
        or not _DESTROYING_FUNCTIONS.isdisjoint(words)
        or (words[0] == "ALTER" and "TABLE" not in words and not _INTERRUPTIONS.isdisjoint(words))
        or (words[:2] == ("ALTER", "DATABASE") and "RENAME" in words)
        or not _DESTROYS_WITH.get(words[0], set()).isdisjoint(words[1:])
        or (is_a_call and any(kind_of(words_of(name)) is Kind.DESTROY for name in words[1:4]))
    )


def _selects_a_drop(statement: Statement) -> bool:
    """An extension drops its own objects with a function: `SELECT drop_graph(...)`."""
    text, words, _ = statement
    called = set(words).intersection(re.findall(r"\b\w++(?=\()", text.upper()))
    return words[0] == "SELECT" and any(
        name.startswith(("DROP_", "DROPGEOMETRY", "DROPTOPO")) or "_DROP_" in name for name in called
    )


def _is_a_check(words: tuple[str, ...]) -> bool:
    """T-SQL needs no semicolon, so a second `RESTORE` or `EXEC` is another statement."""
    return "-".join(words[:2]) in _ONLY_CHECKS and words[0] not in words[1:]


def _verbs_in(words: tuple[str, ...]) -> Iterator[str]:
    """The words that destroy, unless a parse shows them to be names."""
    for place, (before, word, after) in enumerate(zip(("", *words), words, (*words[1:], ""), strict=False)):
        is_mention = word in ("DELETE", "UPDATE") and before in _BEFORE_A_MENTION
        is_mention = is_mention and after != "FROM" and "SET" not in words[place + 2 : place + 4]
        if word in _DESTROYS and not is_mention and not (word == "DROP" and after in _AFTER_A_MILD_DROP):
            yield word
        if word in _LOSSY_ALTERATIONS and words[0] == "ALTER" and place > 1:
            yield word


def _tree_destroys(text: str, dialect: str) -> bool | None:
    """None if sqlglot cannot tell."""
    if len(text) > _LONGEST_PARSED or not is_known(text):
        return None
    import sqlglot
    from sqlglot import exp

    logging.getLogger("sqlglot").disabled = True
    try:
        tree = sqlglot.parse_one(text, read=dialect or None)
    except Exception:  # on odd text it raises more than its own errors
        return None
    if isinstance(tree, exp.Alter):
        additions = (exp.ColumnDef, exp.AddConstraint, exp.RenameColumn, exp.AlterRename)
        return not all(isinstance(action, additions) for action in tree.args.get("actions") or [None])
    if not isinstance(tree, exp.Query | exp.Insert | exp.Create):
        return None
    overwrites = any(conflict.expressions for conflict in tree.find_all(exp.OnConflict))
    return overwrites or bool(tree.find(exp.Delete, exp.Update, exp.Merge, exp.Drop, exp.Command))
