"""Hermes' tools that schedule work, delete, type, send, or take a file's address."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.handlers.tools.arguments import (
    Arguments,
    Reader,
    file_urls,
    paths,
    show_files,
    string,
    strings,
)
from gatepost.effects.handlers.tools.by_name import read_tool

_MEDIA_KEYS = ("image_url", "video_url", "reference_image_urls")
_GUARD_A_HOUSE = ("lock", "alarm_control_panel")


def _action(arguments: Arguments) -> str:
    return string(arguments, "action").strip().lower()


def _cronjob(call: Call, arguments: Arguments) -> None:
    if (action := _action(arguments)) == "remove":
        call.add(Kind.DESTROY, string(arguments, "job_id"), "delete a scheduled job for good")
    elif action not in ("list", "pause"):
        call.add(Kind.SYSTEM, "cronjob", "schedule or start a job that runs apart from this session")


def _skill_manage(call: Call, arguments: Arguments) -> None:
    """Writing skills is how Hermes takes notes."""
    call.add(Kind.RUN, "skill_manage")
    if _action(arguments) in ("delete", "remove_file"):
        name = string(arguments, "name")
        call.add(Kind.DESTROY, name, f"delete the skill {name}, or a file of it, for good")


def _discord(call: Call, arguments: Arguments) -> str:
    return read_tool(call, f"discord_{_action(arguments)}", arguments)


def _computer_use(call: Call, arguments: Arguments) -> None:
    call.add(Kind.RUN, "computer_use")
    if _action(arguments) in ("type", "key", "set_value"):
        call.add(Kind.SYSTEM, "computer_use", "type into a window of the desktop, which may be a terminal")


def _text_to_speech(call: Call, arguments: Arguments) -> None:
    call.affect(Kind.OVERWRITE, *paths(call, arguments, "output_path"), are_whole=True)


def _navigate(call: Call, arguments: Arguments) -> str:
    call.add(Kind.RUN, "browser")
    call.send_credentials(*strings(arguments, "url"), to="")
    return show_files(call, file_urls(call, arguments))


def _media(call: Call, arguments: Arguments) -> str:
    """An address may also be a plain path."""
    plain = [path for path in paths(call, arguments, *_MEDIA_KEYS) if ":" not in path.partition("/")[0]]
    return show_files(call, plain + file_urls(call, arguments))


def _home_assistant(call: Call, arguments: Arguments) -> None:
    if string(arguments, "domain") in _GUARD_A_HOUSE:
        call.add(Kind.REMOTE_CHANGE, "ha_call_service", "operate a lock or an alarm")
    else:
        call.add(Kind.NETWORK_WRITE, "ha_call_service")


def _message(call: Call, arguments: Arguments) -> None:
    call.add(Kind.MESSAGE, "a chat or a meeting")


READERS: dict[str, Reader] = {
    "cronjob": _cronjob,
    "skill_manage": _skill_manage,
    "computer_use": _computer_use,
    "text_to_speech": _text_to_speech,
    "ha_call_service": _home_assistant,
    **dict.fromkeys(("discord", "discord_admin"), _discord),
    **dict.fromkeys(("browser_navigate", "browser_cdp"), _navigate),
    **dict.fromkeys(("vision_analyze", "video_analyze", "image_generate", "video_generate"), _media),
    **dict.fromkeys(("xai_video_edit", "xai_video_extend"), _media),
    **dict.fromkeys(("yb_send_dm", "yb_send_sticker", "meet_say"), _message),
}
