"""Windows, sound, the screen and the clipboard. What is trivially undone passes, whatever its verb."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import inert, reads
from gatepost.effects.handlers.builders.verbs import cli

_BEFORE_A_COMMAND = ("exec", "execr", "spawn", "spawn-sh")
_REVERSIBLE = """wmctrl xdotool xrandr wlr-randr kscreen-doctor autorandr xset xsetroot setxkbmap xmodmap
    xprop brightnessctl xbacklight light redshift gammastep pactl pacmd wpctl amixer pamixer pulsemixer
    playerctl cmus-remote mocp audtool spotify spotify_player dunstctl dunstify makoctl swaync-client
    terminal-notifier zenity kdialog yad whiptail dialog rofi wofi dmenu fuzzel eww polybar-msg swww awww
    hyprpm hyprsunset gnome-extensions xdg-mime xdg-settings xdg-desktop-menu yabai skhd aerospace dockutil
    mysides duti SwitchAudioSource blueutil displayplacer fileicon espanso spicetify espeak espeak-ng spd-say
    cliphist clipman copyq wl-copy wl-paste xsel pbcopy yank boxes toilet lolcat reset leave look bindkey abbr
    autojump pulseaudio-ctl balooctl kpackagetool"""


def _window_manager(call: Call) -> None:
    """Its message may start a program or end the session."""
    call.add(Kind.RUN, call.name)
    words = " ".join(word for word in call.arguments if word != "--").split(" ")
    start = next((place for place, word in enumerate(words, 1) if word in _BEFORE_A_COMMAND), None)
    if start:
        call.shell(" ".join(word for word in words[start:] if word != "--no-startup-id"))
    elif {"exit", "quit"}.intersection(words):
        call.add(Kind.KILL, call.name, "end the desktop session and every program in it")


def _captures(value_options: str = "", output: str = "") -> Program:
    def program(call: Call) -> None:
        options = Options(call.arguments, f"{value_options} {output}")
        for path in options.values(output) or options.operands[-1:]:
            if path != "-":
                call.write(path)

    return program


PROGRAMS: dict[str, Program] = {
    "tldr cheat cowsay figlet say notify-send pbpaste": inert,
    _REVERSIBLE: lambda call: call.add(Kind.RUN, call.name),
    "xclip": reads("-selection -sel -t -target"),
    "swaymsg i3-msg hyprctl niri bspc riverctl": _window_manager,
    "mpc": cli(
        {"rm": Kind.DESTROY}, value_options="-h -p --host --port", otherwise=Kind.RUN
    ),  # a saved playlist
    "screencapture": _captures("-t -T -R -l -D"),
    "scrot grim maim": _captures("-d -e -g -o -q -t -i"),
    "gnome-screenshot": _captures("-d", "-f --file"),
}
