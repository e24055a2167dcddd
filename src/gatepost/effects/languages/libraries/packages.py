"""What kind of thing each third-party package talks to."""

from __future__ import annotations

from enum import Enum, auto


class Role(Enum):
    HTTP = auto()
    SERVICE = auto()  # other people depend on it, so any change asks
    STORE = auto()  # often a developer's own, so a change asks only if it is elsewhere
    ENGINE = auto()  # it keeps the developer's own work, so only a loss asks
    REMOTE_FILES = auto()
    MAIL = auto()
    SQL_SERVER = auto()
    SQL_FILE = auto()
    GIT = auto()
    SSH = auto()
    PROGRAMS = auto()  # each of its members is a program


_PACKAGES = {
    Role.HTTP: """requests httpx aiohttp urllib3 http https axios got ky superagent undici Net HTTParty
        Faraday RestClient LWP HTTP httr""",
    Role.SERVICE: """boto3 botocore aioboto3 aiobotocore awswrangler aws-sdk @aws-sdk Aws S3Client Paws
        google.cloud googleapiclient @google-cloud googleapis Google azure @azure msgraph O365 oci ibm_boto3
        oss2 b2sdk minio digitalocean pydo hcloud linode_api4 cloudflare CloudFlare openstack proxmoxer pyVim
        heroku3 @vercel netlify cloudinary kubernetes kubernetes_asyncio kr8s pykube @kubernetes Kubeclient
        nomad consul hvac node-vault Vault infisical_sdk databricks.sdk sagemaker jenkins jenkinsapi
        github gitlab Gitlab octokit @octokit Octokit @gitbeaker jira atlassian notion_client @notionhq
        @linear asana trello pyairtable airtable gspread pygsheets google-spreadsheet simple_salesforce
        jsforce hubspot @hubspot zenpy shopify ShopifyAPI contentful_management contentful-management @sanity
        dropbox boxsdk pydrive2 supabase @supabase firebase firebase_admin firebase-admin auth0 okta keycloak
        @clerk ldap3 ldap datadog datadog_api_client pdpyras pagerduty grafana_client stripe Stripe braintree
        paypalrestsdk razorpay ccxt alpaca alpaca_trade_api pinecone @pinecone-database algoliasearch
        gh-pages""",
    Role.STORE: """pymongo motor mongodb mongoose mongoengine Mongo MongoDB redis aioredis ioredis valkey
        Redis Predis @upstash pymemcache memcache elasticsearch opensearchpy @elastic @opensearch-project
        Elasticsearch meilisearch typesense pysolr qdrant_client @qdrant weaviate pymilvus chromadb.HttpClient
        chromadb.PersistentClient influxdb influxdb_client couchdb nano couchbase arango rethinkdb happybase
        etcd3 kazoo @prisma kafka aiokafka confluent_kafka kafkajs pika aio_pika amqplib Bunny kombu nats
        pulsar bull bullmq bee-queue pg-boss agenda rq Sidekiq Resque""",
    Role.ENGINE: """docker dockerode podman python_on_whales libvirt pylxd huggingface_hub @huggingface/hub
        wandb mlflow clearml openai anthropic deltalake pyiceberg pulumi.automation pm2""",
    Role.REMOTE_FILES: """s3fs gcsfs adlfs cloudpathlib ftplib ftputil basic-ftp Net.FTP Net.SFTP pysftp
        ssh2-sftp-client smbclient hdfs webdav webdav3 webdav4 pyarrow.fs.S3FileSystem
        pyarrow.fs.GcsFileSystem pyarrow.fs.HadoopFileSystem""",
    Role.MAIL: """smtplib aiosmtplib imaplib poplib imapclient imap_tools imapflow Net.IMAP exchangelib
        yagmail nodemailer sendgrid @sendgrid resend postmark postmarker mailgun mailjet_rest Mail Pony twilio
        Twilio vonage slack slack_sdk @slack Slack discord_webhook discord.SyncWebhook telegram telebot
        node-telegram-bot-api tweepy twitter-api-v2 mastodon praw pymsteams discord.js django.core.mail""",
    Role.SQL_SERVER: """psycopg psycopg2 asyncpg pg8000 pymysql aiomysql MySQLdb mysql mysql2 Mysql2 mariadb
        pyodbc pymssql mssql oracledb cx_Oracle pg postgres PG snowflake clickhouse_driver clickhouse_connect
        @clickhouse cassandra cassandra-driver trino redshift_connector databricks neo4j neo4j-driver""",
    Role.SQL_FILE: "sqlite3 aiosqlite duckdb better-sqlite3",
    Role.GIT: "git Git simple-git isomorphic-git pygit2 dulwich",
    Role.SSH: """paramiko fabric asyncssh pssh scp netmiko winrm ssh2 node-ssh Net.SSH Net.OpenSSH phpseclib3
        plumbum.SshMachine""",
    Role.PROGRAMS: "sh plumbum",
}
_ROLES = {package: role for role, packages in _PACKAGES.items() for package in packages.split()}
# The paths that these are given are not local, and their methods are told by verb.
STORES_DATA = (Role.SERVICE, Role.STORE, Role.ENGINE, Role.REMOTE_FILES, Role.MAIL, Role.SSH)
_USUAL_NAMES = frozenset("s3 redis prisma supabase stripe firestore mongo dynamodb sqs".split())
REMOTE_SCHEMES = frozenset("s3 s3a gs gcs az abfs abfss adl hdfs sftp ssh ftp smb oss r2".split())


def package_of(name: str) -> str:
    return name.partition(".")[0].partition("/")[0]


def is_a_wrapped_client(name: str) -> bool:
    """Whether a project's own object is named as a well-known client is, as in `app.clients.s3.delete`."""
    owners = (part.lower().removesuffix("client").rstrip("_") for part in name.split(".")[1:-1])
    return not _USUAL_NAMES.isdisjoint(owners)


def role_of(name: str) -> Role | None:
    """Of a dotted name. The longest start that is listed decides."""
    parts = name.split(".", 3)[:3]
    starts = [".".join(parts[:length]) for length in range(len(parts), 0, -1)]
    return next(filter(None, map(_ROLES.get, [*starts, package_of(name)])), None)
