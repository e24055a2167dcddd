"""Programs that only report on the system, its files or the network."""

from __future__ import annotations

from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.entries import inert

PROGRAMS: dict[str, Program] = {
    "stat file du df tree dir free uptime groups who w last tty stty tput locale printenv getconf": inert,
    "whereis info apropos locate yes bc cal ldd lscpu lsblk lsusb lspci lsmod lsb_release sw_vers": inert,
    "top htop pstree vmstat iostat ping ping6 traceroute dig nslookup host whois findmnt getent": inert,
}
