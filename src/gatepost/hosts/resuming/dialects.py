"""How each host's command line is read, and how it names a session to resume."""

from __future__ import annotations

from typing import NamedTuple


class Dialect(NamedTuple):
    """Lists are words with spaces between. An option that is in none is kept."""

    program: str
    resume: str  # the last words of a command that resumes, before the message
    example: str
    aliases: str = ""  # other names of the program, and its packages
    subcommands: str = ""  # spellings of the one that runs headless
    headless: str = ""  # options or subcommands, one of which a headless run has
    reads_a_pipe: bool = False  # it is also headless if its input is no terminal
    switches: str = ""  # options that take no value
    valued: str = ""  # take one; only those whose value may hold a space need be listed
    lists: str = ""  # take every word up to the next option
    dropped: str = ""  # give the prompt, choose the session, or are said again by `resume`
    moves: str = ""  # make a work tree, in which the session goes on
    refused: str = ""  # leave no headless session to resume
    mention: str = r"(?<!\w)@"  # in a prompt, makes the host attach a file, with no hook


DIALECTS = {
    "claude": Dialect(
        "claude",
        "-p --resume {session}",
        "claude -p PROMPT",
        aliases="@anthropic-ai/claude-code",
        headless="-p --print",
        switches="""-p --print -c --continue --fork-session --verbose --bare --brief --chrome --ide --tmux
            --dangerously-skip-permissions --allow-dangerously-skip-permissions --allow-account-switch
            --ax-screen-reader --disable-slash-commands --exclude-dynamic-system-prompt-sections --restricted
            --forward-subagent-text --include-hook-events --include-partial-messages --replay-user-messages
            --safe-mode --strict-mcp-config""",
        valued="""--system-prompt --append-system-prompt --system-prompt-file --append-system-prompt-file
            --agent --agents --settings --json-schema --debug-file --plugin-dir -n --name""",
        lists="""--add-dir --allowedTools --allowed-tools --disallowedTools --disallowed-tools --tools --betas
            --file --mcp-config""",
        dropped="""-p --print -c --continue -r --resume --session-id --fork-session --from-pr --input-format
            --replay-user-messages --tmux""",
        moves="-w --worktree",
        refused="--no-session-persistence --bg --background --cloud",
    ),
    "codex": Dialect(
        "codex",
        "resume {session}",
        "codex exec PROMPT",
        aliases="@openai/codex",
        subcommands="exec e",
        headless="exec e",
        switches="""--json --oss --search --full-auto --yolo --approve-for-me --strict-config --trust --last
            --all --worktree --skip-git-repo-check --ignore-user-config --ignore-rules
            --dangerously-bypass-approvals-and-sandbox --dangerously-bypass-hook-trust""",
        valued="-c --config -C --cd --add-dir --output-schema -o --output-last-message",
        lists="-i --image",
        dropped="-i --image --last --all",
        moves="--worktree",
        refused="--ephemeral --cloud --uncommitted --base --commit",
    ),
    "gemini": Dialect(
        "gemini",
        "--resume {session} -p",
        "gemini -p PROMPT",
        aliases="@google/gemini-cli",
        headless="-p --prompt",
        reads_a_pipe=True,
        switches="-d --debug -s --sandbox -y --yolo --skip-trust --screen-reader --raw-output "
        "--accept-raw-output-risk",
        valued="-p --prompt --session-file",
        lists="""--policy --admin-policy --allowed-mcp-server-names --allowed-tools -e --extensions
            --include-directories""",
        dropped="-p --prompt -r --resume --session-id --session-file",
        moves="-w --worktree",
        refused="-i --prompt-interactive --acp --experimental-acp",
        mention="@",
    ),
    "hermes": Dialect(
        "hermes",
        "-Q --resume {session} -q",
        "hermes chat -q PROMPT",
        aliases="hermes-agent",
        subcommands="chat",
        headless="-q --query -z --oneshot",
        switches="""-v --verbose -Q --quiet -w --worktree --accept-hooks --checkpoints --yolo --cli --dev
            --pass-session-id --ignore-user-config --ignore-rules --safe-mode""",
        valued="-q --query -z --oneshot --image --usage-file -r --resume -c --continue",
        dropped="-q --query -z --oneshot -Q --quiet --image --usage-file -r --resume -c --continue",
        moves="-w --worktree",
        refused="--tui",
    ),
    "copilot": Dialect(
        "copilot",
        "--resume={session} -p",
        "copilot -p PROMPT",
        aliases="@github/copilot",
        headless="-p --prompt",
        reads_a_pipe=True,
        switches="-s --silent --continue --allow-all --allow-all-tools --allow-all-paths --yolo",
        valued="""-p --prompt -n --name -r --resume -C --agent --add-dir --log-dir --plugin-dir --share
            --attachment --additional-mcp-config --usage-output-file --extension-sdk-path""",
        lists="""--allow-tool --deny-tool --available-tools --excluded-tools --secret-env-vars --allow-url
            --deny-url""",
        dropped="-p --prompt -r --resume --continue --session-id -n --name --attachment",
        refused="-i --interactive --acp --connect",
    ),
    "opencode": Dialect(
        "opencode",
        "--session {session}",
        "opencode run PROMPT",
        aliases="opencode-ai",
        subcommands="run",
        headless="run",
        switches="""-c --continue --fork --share --thinking --print-logs --pure --auto
            --dangerously-skip-permissions""",
        valued="--title --dir --agent --command",
        lists="-f --file",
        dropped="-c --continue -s --session --fork -f --file --command --title",
        refused="--attach -i --interactive",
    ),
    "cursor": Dialect(
        "cursor-agent",
        "-p --resume {session}",
        "cursor-agent -p PROMPT",
        headless="-p --print",
        switches="-p --print -f --force --yolo --trust --approve-mcps --stream-partial-output --continue",
        valued="--workspace -H --header",
        dropped="-p --print --resume --continue",
        moves="-w --worktree",
    ),
}
