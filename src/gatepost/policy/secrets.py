"""Which files hold private keys and credentials."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from fnmatch import fnmatchcase

from gatepost.core.paths import covers, is_within

_IN_HOME = """.ssh .gnupg .aws/credentials .aws/sso .aws/cli/cache .azure .config/gcloud .kube/config .netrc
    .docker/config.json .git-credentials .config/git/credentials .npmrc .pypirc .pgpass .my.cnf .vault-token
    .config/gh/hosts.yml .config/glab-cli .config/hub .cargo/credentials .cargo/credentials.toml
    .gem/credentials .terraform.d/credentials.tfrc.json .terraformrc .password-store .config/op
    .config/rclone/rclone.conf .s3cfg .boto .oci .config/doctl .fly/config.yml .pulumi/credentials.json
    .databrickscfg .config/sops/age .m2/settings.xml .cache/huggingface/token .huggingface/token
    .local/share/keyrings Library/Keychains .claude/.credentials.json .codex/auth.json
    .gemini/oauth_creds.json .hermes/auth.json .mozilla/firefox .config/google-chrome .config/chromium
    .ethereum/keystore .bitcoin/wallet.dat .config/solana/id.json .bitcoin/wallets .electrum/wallets
    .foundry/keystores .config/age .passage .local/share/gopass .local/share/kwalletd .local/share/rbw .lpass
    .local/share/python_keyring .authinfo .authinfo.gpg .msmtprc .fetchmailrc .smbcredentials .mylogin.cnf
    .config/containers/auth.json .config/helm/registry/config.json .config/argocd/config .talos/config
    .config/hcloud/cli.toml .config/linode-cli .config/scw/config.yaml .config/openstack/clouds.yaml
    .aliyun/config.json .mc/config.json .passwd-s3fs .cloudflared/cert.pem
    .config/configstore/firebase-tools.json .config/netlify/config.json .local/share/com.vercel.cli/auth.json
    .wrangler/config .config/.wrangler/config .railway/config.json .supabase/access-token
    .config/stripe/config.toml .sentryclirc .doppler/.doppler.yaml .config/ngrok/ngrok.yml .kaggle/kaggle.json
    .modal.toml .dbt/profiles.yml .snowsql/config .snowflake/connections.toml .composer/auth.json
    .config/composer/auth.json .config/pypoetry/auth.toml .config/github-copilot
    .local/share/opencode/auth.json .local/share/atuin/key .android/adbkey .step/secrets
    .gradle/gradle.properties .minisign .google_authenticator .thunderbird .config/BraveSoftware
    .config/microsoft-edge"""
_ON_SYSTEM = (
    *("/etc/shadow", "/etc/gshadow", "/etc/ssl/private", "/run/secrets", "/var/run/secrets"),
    *("/private/etc/master.passwd", "/private/etc/ssl/private", "/Library/Keychains"),
    *("/etc/shadow-", "/etc/master.passwd", "/etc/krb5.keytab", "/etc/wireguard", "/etc/ipsec.secrets"),
    *("/etc/NetworkManager/system-connections", "/etc/kubernetes/admin.conf", "/etc/rancher/k3s/k3s.yaml"),
    *("/etc/mysql/debian.cnf", "/etc/gitlab/gitlab-secrets.json"),
)
_PUBLIC_NAMES = ("known_hosts", "known_hosts.old", "config", "authorized_keys")
_KEY_NAMES = (
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "wallet.dat",
    "credentials.json",
    "service-account.json",
)
_KEY_ENDINGS = (".key", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".kdbx", "key.pem", "_key", ".keytab")
_TEMPLATE_ENDINGS = (".example", ".sample", ".template", ".dist", ".defaults")
_BROAD_FOLDERS = (
    ".config",
    ".cache",
    ".local",
    "share",
    "Library",
    "Application Support",
    ".claude",
    "huggingface",
)
HOME_STORES = (
    *_IN_HOME.split(),
    *(
        f"Library/Application Support/{browser}"
        for browser in ("Google/Chrome", "Chromium", "Firefox", "BraveSoftware", "Microsoft Edge")
    ),
)
_STORE_FOLDERS = tuple(f"{store.lower()}/" for store in HOME_STORES)


def is_in_a_home_store(name: str) -> bool:
    """`name` is taken from the home. Public keys and settings count: they decide who is let in."""
    return f"{name.lower()}/".startswith(_STORE_FOLDERS)


def is_credential_store(path: str, home: str) -> bool:
    """Whether `path`, which may be a glob, is one or lies in one, in this home or another user's."""
    parent, name = posixpath.split(path)
    if parent.endswith("/.ssh") and (name in _PUBLIC_NAMES or name.endswith(".pub")):
        return False
    if parent.endswith("/.gnupg") and name.endswith(".conf"):
        return False
    homes = {home, "/root"}
    if path.startswith(("/home/", "/Users/")):
        homes.add("/".join(path.split("/")[:3]))
    stores = [f"{each}/{store}" for each in homes if _may_reach_a_store(path, each) for store in HOME_STORES]
    if any(is_within(path, store) for store in (*stores, *_ON_SYSTEM)):
        return True
    # A folder that is mostly its store, such as ~/.aws, counts; the home and ~/.config are too broad.
    if path not in homes and name not in _BROAD_FOLDERS and any(covers(path, store) for store in stores):
        return True
    return covers("/proc/*/environ", path) and not path.startswith("/proc/self/")


def _may_reach_a_store(path: str, home: str) -> bool:
    """Every store is in a hidden folder of the home, or in its Library."""
    return is_within(path, home) and path[len(home.rstrip("/")) + 1 :][:1] in (".", "L", "*", "?", "[")


def holds_credential_store(path: str, home: str) -> bool:
    return any(covers(path, f"{home}/{store}") for store in HOME_STORES)


def is_named_like_a_secret(path: str) -> bool:
    name = posixpath.basename(path)
    is_dotenv = name == ".env" or name.startswith((".env.", ".env*")) or name.endswith(".env")
    is_key = name in _KEY_NAMES or name.endswith(_KEY_ENDINGS)
    return (is_dotenv or is_key) and not name.endswith(_TEMPLATE_ENDINGS)


def is_ignored(source: str, globs: Sequence[str], project: str | None) -> bool:
    """`source` is a credential's. A glob names its variable, its file or a folder of that in the project."""
    name, _, path = source.partition(" in ")
    relative = path.removeprefix(f"{project}/")
    return any(
        fnmatchcase(name, glob)
        or (path and covers(f"/{glob}" if "/" in glob else f"/**/{glob}", f"/{relative}"))
        for glob in globs
    )
