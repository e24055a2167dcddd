"""Directories, Kerberos, single sign-on and permissions."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import does
from gatepost.effects.handlers.builders.live_services import all_but_queries, console
from gatepost.effects.handlers.builders.verbs import cli, service, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_KADMIN_VALUE_OPTIONS = "-p -r -w -s -t -c -d -e -x"


def _password_file(call: Call) -> None:
    options = Options(call.arguments, "-C -r -H")
    if not options.has("-n -v"):
        call.affect(Kind.OVERWRITE if options.has("-c -D") else Kind.WRITE, *options.operands[:1])


PROGRAMS: dict[str, Program] = {
    # LDAP
    "ldapmodify ldapadd ldapmodrdn ldappasswd": cli({"-n|-VV": Kind.READ}, otherwise=Kind.REMOTE_CHANGE),
    "ldapdelete": cli({"-n|-VV": Kind.READ}, otherwise=Kind.DESTROY),
    "slapadd slapmodify": does(Kind.REMOTE_CHANGE, unless="-u"),
    "dsconf dsidm dsctl": service(
        {
            "* ldif2db|bak2db": Kind.DESTROY,
            "* replication|repl-agmt init, * * reset_password|change_password": Kind.REMOTE_CHANGE,
        }
    ),
    "ldif2db bak2db import-ldif": does(Kind.DESTROY),  # each replaces the whole directory
    "ldapdeleteuser ldapdeletegroup ldapdeletemachine": does(Kind.DESTROY),
    "ldapadduser ldapsetpasswd ldapmodifyuser smbldap-passwd smbldap-useradd smbldap-usermod": does(
        Kind.REMOTE_CHANGE
    ),
    "dsconfig dsreplication dsrepl adtool": all_but_queries({"attributeget": Kind.READ}),
    # FreeIPA and Kerberos
    "ipa": all_but_queries({"env|plugins|hbactest": Kind.READ, "vault-retrieve": Kind.SECRET}),
    "ipactl ipa-replica-manage ipa-cacert-manage": all_but_queries(),
    "ipa-server-install ipa-client-install ipa-replica-install ipa-restore": does(Kind.SYSTEM),
    "ipa-getkeytab": does(Kind.REMOTE_CHANGE),  # new keys void every other keytab
    "kadmin kadmin.local": console(
        "-q",
        cli(
            {
                "del*|purge*": Kind.DESTROY,
                "add*|ank|mod*|cpw|change*|passwd|ren*|set*|kt*|xst|ext*": Kind.REMOTE_CHANGE,
            },
            value_options=_KADMIN_VALUE_OPTIONS,
            switches="-k -l -m -n",
            otherwise=Kind.READ,
        ),
        _KADMIN_VALUE_OPTIONS,
    ),
    "kdb5_util kdb5_ldap_util": all_but_queries(
        {"tabdump": Kind.READ}, value_options="-r -d -sf -P -D -w -H"
    ),
    "kpasswd msktutil": does(Kind.REMOTE_CHANGE),
    "k5srvutil": all_but_queries(),
    "kdestroy": cli(otherwise=Kind.RUN),  # logs out
    # Samba
    "samba-tool": all_but_queries(
        {
            "dbcheck": with_flag("--fix --reindex", Kind.REMOTE_CHANGE, Kind.READ),
            "domain exportkeytab, user getpassword": Kind.SECRET,
            "testparm|time|processes|ldapcmp|visualize, domain backup online|offline": Kind.READ,
        }
    ),
    "smbcacls": cli({"-a|-M|-D|-S|-C|-G|--add|--modify|--delete|--set|--chown|--chgrp": Kind.REMOTE_CHANGE}),
    "rpcclient": console(
        "-c --command", cli({"set*|create*|add*|chgpasswd*|shutdown*": Kind.REMOTE_CHANGE}), "-U -W"
    ),
    # Single sign-on
    "kcadm kcadm.sh kcreg.sh": service({"config": Kind.RUN}),
    "kc.sh": cli({"import": Kind.DATABASE}),
    "auth0": service(
        {
            "api post, api -d|--data": Kind.REMOTE_CHANGE,
            "apps * -r|--reveal-secrets": Kind.SECRET,
            "tenants use|open, test": Kind.RUN,
        }
    ),
    "a0deploy": cli({"import|deploy": Kind.DEPLOY}),
    "okta ory kratos keto clerk workos kanidm descope onelogin": service(),
    "uaac": service({"target|context|token": Kind.RUN}),
    "authelia": cli({"storage encryption change-key, storage migrate down": Kind.DATABASE}),
    "spire-server": service({"run": Kind.RUN}),
    "hydra": mostly_unlisted({"create|update|import client|oauth2-client|jwk|jwks": Kind.REMOTE_CHANGE}),
    # Permissions
    "fga": service(),
    "zed": mostly_unlisted(  # SpiceDB's client, and an editor
        {"relationship create|touch, schema write|copy, import *": Kind.REMOTE_CHANGE, "context": Kind.RUN}
    ),
    # A server's own list of users
    "htpasswd htdigest": _password_file,
}
