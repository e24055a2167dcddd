"""An application on the Claude Agent SDK and its bundled client. Run as a module, this is the application."""

import asyncio
import sys
from pathlib import Path

from e2e.harness import claude
from e2e.harness.claude import ENDPOINT, history, reply, shell

__all__ = ["ENDPOINT", "NAME", "PROGRAM", "history", "prepare", "reply", "shell"]
NAME = "claude-agent-sdk"
PROGRAM = Path(sys.executable)


def prepare(home, url, prompt, attended, approves=""):
    """With `approves`, the gate has an approver, which says yes to the commands that hold that text."""
    variables = claude.prepare(home, url, prompt, attended)[1]
    return ["-m", __name__, prompt, approves], variables | {"PYTHONPATH": str(Path(__file__).parents[2])}


async def main(prompt, approves):
    from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient

    from gatepost import Gate
    from gatepost.frameworks.claude_agent_sdk import hooks

    async def approver(request):
        return approves in request.arguments["command"]

    gate = Gate("sdk", approver if approves else None)
    async with ClaudeSDKClient(ClaudeAgentOptions(hooks=hooks(gate), allowed_tools=["Bash"])) as client:
        await client.query(prompt)
        async for message in client.receive_response():
            print(message)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
