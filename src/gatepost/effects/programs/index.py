"""Which family knows each program. Written by `make index`."""

FAMILIES = {
    "agents": " claude codex gemini hermes ",
    "archives": " 7z 7za 7zr 7zz bsdtar bunzip2 bzip2 cpio gtar gunzip gzip lz4 lzma pigz rar tar "
    " unrar unxz unzip unzstd xz zip zstd ",
    "backups": " autorestic barman borg borgmatic bpexpdate bup bupstash duplicacy duplicity "
    " kopia litestream medusa nsrmm pbm pgbackrest proxmox-backup-client rdiff-backup "
    " restic resticprofile rustic snapper tarsnap timeshift urbackupsrv velero wal-g ",
    "basics": " . : [ alias apropos arch basename bc bg break cal cd clear compgen complete "
    " continue date declare df dig dir dirname dirs disown du echo eval exit export "
    " expr false fg file findmnt free getconf getent getopts groups hash help history "
    " host htop id info iostat jobs last ldd let local locale locate logout ls "
    " lsb_release lsblk lscpu lsmod lspci lsusb man mapfile mktemp nproc nslookup ping "
    " ping6 popd printenv printf pstree pushd pwd read readarray readlink readonly "
    " realpath return seq set shift shopt sleep source stat stty sw_vers sync test "
    " times top tput traceroute trap tree true tty type typeset ulimit umask unalias "
    " uname unset uptime uuidgen vmstat w wait whereis which who whoami whois yes ",
    "clouds": " aliyun aws az bq cbt cinder civo cmk databricks doctl exo gam gcloud glance govc "
    " hcloud ibmcloud ionosctl linode linode-cli m365 maas metal neutron nova oci "
    " openstack ovhai pac pct pvesh pvesm qm runpodctl scw sf sfdx sky tailscale tccli "
    " tctl tsh upctl vastai vultr vultr-cli yc ",
    "clusters": " argo argocd calicoctl cilium clusterctl cmctl crc crossplane ctlptl devspace "
    " eksctl flux garden helm helmfile istioctl k0s k3d k3s k9s kapp karmadactl kind "
    " kn kompose kops kpt kube-linter kubeadm kubecfg kubecolor kubeconform kubectl "
    " kubectl-argo-rollouts kubectx kubens kubeval kumactl kustomize linkerd microk8s "
    " microk8s.kubectl minikube oc ocm okteto rancher rke rosa skaffold stern talosctl "
    " tk tkn vcluster virtctl werf ",
    "containers": " buildah colima crane crictl ctr distrobox docker docker-compose docker-machine "
    " finch gcrane incus limactl lxc multipass nerdctl oras orb orbctl podman "
    " podman-compose regctl skopeo toolbox ",
    "content": " bench discourse drush occ strapi wp wp-cli wp-cli.phar ",
    "data_stores": " cypher-shell etcdctl influx influx3 keydb-cli memcflush memcrm memflush mongo "
    " mongodump mongoexport mongoimport mongorestore mongosh mongostat mongotop "
    " neo4j-admin nodetool patronictl redis-benchmark redis-cli redis-server repmgr "
    " valkey-cli ",
    "database_servers": " asinfo couchbase-cli crsctl db2 db2_kill db2stop gbak gfix gh-ost impdp influxd "
    " lsnrctl myloader ndbd ndbmtd oninit onmode onparams onspaces pscale pt-archiver "
    " pt-kill pt-online-schema-change pt-table-sync riak-admin srvctl vtctlclient "
    " vtctldclient whisper-resize whisper-resize.py yb-admin ",
    "disks": " asr badblocks blkdiscard btrfs cfdisk cryptsetup diskutil dmsetup e2fsck fdisk "
    " fsck gdisk hdparm losetup lvconvert lvm lvreduce lvremove lvresize mdadm mkdosfs "
    " mke2fs mkfs mkfs.bcachefs mkfs.btrfs mkfs.exfat mkfs.ext2 mkfs.ext3 mkfs.ext4 "
    " mkfs.f2fs mkfs.fat mkfs.hfsplus mkfs.jfs mkfs.minix mkfs.msdos mkfs.ntfs "
    " mkfs.udf mkfs.vfat mkfs.xfs mkntfs mkswap nbd-client newfs newfs_apfs newfs_hfs "
    " newfs_msdos nvme parted pvcreate pvmove pvremove resize2fs sfdisk sgdisk tune2fs "
    " vgreduce vgremove wipefs xfs_repair zfs zpool ",
    "everyday": " actionlint autoconf autoflake automake autopep8 autoreconf ava babel bandit "
    " basedpyright bats bazel bazelisk bcftools biome black c++ cc clang clang++ "
    " clang-format clang-tidy cloc cmake codespell coverage ctest cypress cython "
    " dircolors dlv esbuild eslint flake8 g++ gcc gfortran ghc gofmt gofumpt goimports "
    " golangci-lint gopls gotestsum govulncheck gunicorn hadolint isort javac jest "
    " knip kotlinc ktlint ld lesspipe lint-imports markdownlint meson mocha mockgen "
    " mypy next ng ninja nox nuxt oxlint parcel pest php-cs-fixer phpstan phpunit "
    " pip-audit pip-compile pip-sync pkg-config playwright plink postcss pre-commit "
    " prettier protoc psalm purgecss py.test pycodestyle pyflakes pylint pyreverse "
    " pyright pytest register-python-argcomplete rollup rspec rubocop ruff runtests.py "
    " rustc rustfmt samtools sass scalac shellcheck shfmt sphinx-apidoc sphinx-build "
    " sqlfluff ssh-agent starship staticcheck storybook stylelint swc swiftc swiftlint "
    " tailwindcss tokei tox ts-prune tsc tsup ty uvicorn vcftools virtualenv vite "
    " vitest vue-tsc vulture webpack xcodebuild yamllint yapf zig zoxide ",
    "files": " chattr chflags chgrp chmod chown cp csplit dd del-cli ditto fallocate gcp gdd "
    " gmv grm install link ln mkdir mkfifo mv patch prename rename rimraf rm rmdir "
    " setfacl shred split srm touch trash trash-put truncate unlink wipe ",
    "find": " fd fdfind find gfind ",
    "forges": " gh glab ",
    "gate": " gatepost ",
    "git": " bfg git git-filter-repo ",
    "hardware": " arcconf blkzone firstboot hpacucli hpssacli iscsiadm jffs2reset megacli mt nwipe "
    " perccli sedutil-cli sg_format sg_sanitize sg_unmap sg_write_same ssacli storcli "
    " virt-format virt-sysprep ",
    "hosting": " acli appwrite aptible caprover cf clever cloudflared contentful convex convox "
    " coolify datocms deployctl dokku eas faas-cli firebase fission fly flyctl "
    " gigalixir heroku hs hubspot kamal koyeb modal netlify nhost northflank ntl "
    " porter qovery railway render sanity scalingo shopify shuttle storyblok supabase "
    " surge swa terminus upsun vc vercel wrangler zeabur ",
    "interpreters": " R Rscript apply_patch applypatch awk bun deno gawk ipython jruby lua luajit mawk "
    " nawk node nodejs osascript perl php powershell pwsh py pypy python pythonw ruby "
    " ts-node ts-node-esm tsx vite-node ",
    "local_stacks": " ddev devbox devenv flox gpgconf hivemind kitchen lando localstack molecule "
    " mutagen overmind process-compose rdctl sail simctl telepresence warden watchman "
    " wp-env xcrun zellij zenml ",
    "machine": " adduser apk apt apt-get aptitude arch-chroot arptables at atrm auditctl batch "
    " brew bridge chage chpasswd chroot chsh conntrack crontab csrutil dconf defaults "
    " delgroup deluser dmesg dnf dpkg dscl dseditgroup ebtables efibootmgr ethtool "
    " fail2ban-client fdesetup firewall-cmd flashrom flatpak forever gpasswd groupadd "
    " groupdel groupmod grub-install gsettings halt hostname hostnamectl ifconfig "
    " ifdown ifup init insmod invoke-rc.d ip ip6tables ip6tables-restore ipcrm "
    " ipmitool ipset iptables iptables-legacy iptables-nft iptables-restore ipvsadm "
    " journalctl kexec launchctl localectl loginctl logrotate machinectl mdutil "
    " microdnf modprobe monit mount netplan networksetup nft nix-collect-garbage nmcli "
    " nsenter nvram pacman paru passwd pfctl pkg pm2 pmset port poweroff racadm "
    " rc-service rc-update reboot rmmod route rpm scutil semanage service setenforce "
    " shutdown smbpasswd snap spctl supervisorctl sv swapoff swapon sysadminctl sysctl "
    " systemctl systemsetup tc tccutil telinit timedatectl tmutil ufw umount "
    " update-alternatives update-grub update-rc.d useradd userdel usermod vipw visudo "
    " wg-quick yay yum zypper ",
    "messages": " apprise exim mail mailx msmtp mutt nc ncat neomutt netcat ntfy s-nail sendEmail "
    " sendemail sendmail slackcat socat ssmtp swaks telegram-send telnet ",
    "migrations": " ace aerich alembic artisan atlas console db-migrate dbmate dbt diesel "
    " django-admin django-admin.py doctrine doctrine-migrations dotnet-ef drizzle-kit "
    " flask flyway goose knex liquibase manage.py migrate migrate-mongo mikro-orm mix "
    " node-pg-migrate phinx prisma rails rake sea-orm-cli sequelize sequelize-cli "
    " sqitch sql-migrate sqlx typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm "
    " yoyo ",
    "node_packages": " bunx changeset concurrently corepack cross-env cross-env-shell dotenv dotenvx "
    " env-cmd gh-pages jsr lerna nodemon np npm npm-run-all npx nx ovsx pnpm pnpx "
    " release-it run-p run-s semantic-release turbo vsce yarn yarnpkg ",
    "operations": " a2disconf a2dismod a2dissite adc adyen airbyte airflow akamai algolia amtool "
    " apache2ctl apachectl apictl apigeecli apigeetool asadmin auth0 axiom bk "
    " braintree buildkite-agent bunny caddy certbot cfcli chargebee checkly circleci "
    " clerk cli53 cobbler codefresh configcat cortextool crm curator curator_cli "
    " dagster-cloud datadog-ci deck dnscontrol dnsimple dog dogshell drbdadm drone "
    " dynatrace easyrsa ecctl elasticsearch-node elasticsearch-shard escli esctl "
    " fastly fga fivetran flagsmith flarectl flink flipt gitlab-ctl gitlab-runner "
    " glooctl grafana-cli grafanactl growthbook grr hammer hapee-cli haproxy "
    " haproxyctl honeycomb ipa jcli jenkins jenkins-cli jf jfrog jx kcadm kcadm.sh "
    " knotc kong kongctl lakefs launchdarkly ldapadd ldapmodify ldapmodrdn ldappasswd "
    " ldcli lemonsqueezy lexicon logcli meili meilisearch mimirtool mmctl monaco "
    " newrelic nginx ns1 nsupdate octo octodns-sync octopus okta openresty "
    " opensearch-cli opsgenie ory paddle pagerduty paypal pcs pd pdnsutil plaid "
    " promtool pulp pup razorpay recurly rndc rover sacctmgr samba-tool scontrol "
    " sentry-cli sidekiqctl slapadd solr splunk square statsig stripe synadm teamcity "
    " temporal tmsh travis tyk tyk-sync typesense unleash varnishadm vespa "
    " woodpecker-cli workos zabbix-cli zmprov ",
    "packages": " asdf bundle bundler cabal cargo composer conan conda dart direnv dotnet flit "
    " flutter fnm gem go goenv goreleaser hatch jenv luarocks mamba maturin micromamba "
    " mise nodenv nuget nvm opam pdm pip pipenv pipx pixi pod poetry pyenv rbenv rtx "
    " rustup rye sdk setup.py stack twine uv uvx volta ",
    "processes": " fkill fuser kill kill-port killall killall5 lsof netstat pgrep pidof pkill ps "
    " skill ss taskkill xkill ",
    "provisioning": " amplify ampx ansible ansible-playbook ansible-pull ansible-vault atlantis atmos "
    " azd bolt bosh boundary cdk cdklocal cdktf chalice colmena consul eb encore env0 "
    " hcp juju knife morph nitric nixops nomad opentofu packer pulumi puppet rain salt "
    " salt-call salt-ssh sam sceptre serverless sls spacectl sst stacker terraform "
    " terragrunt terramate terraspace tfc tflocal tofu vagrant waypoint zappa ",
    "queues": " activemq amqp-publish artemis celery confluent emqx endmqm kaf kafka-acls "
    " kafka-acls.sh kafka-configs kafka-configs.sh kafka-console-producer "
    " kafka-console-producer.sh kafka-consumer-groups kafka-consumer-groups.sh "
    " kafka-delete-records kafka-delete-records.sh kafka-leader-election "
    " kafka-leader-election.sh kafka-reassign-partitions kafka-reassign-partitions.sh "
    " kafka-server-stop kafka-server-stop.sh kafka-storage kafka-storage.sh "
    " kafka-streams-application-reset kafka-streams-application-reset.sh kafka-topics "
    " kafka-topics.sh kafkacat kafkactl kcat kcl mosquitto_pub mqadmin nats nsc "
    " pulsar-admin pulsar-client pulsarctl rabbitmq-plugins rabbitmq-queues "
    " rabbitmq-upgrade rabbitmqadmin rabbitmqctl rpk zkCli zkCli.sh zookeeper-shell "
    " zookeeper-shell.sh ",
    "releases": " astro charmcraft chef-client cloud-init code-push custodian darwin-rebuild "
    " dataform dput dupload ecspresso exportfs flytectl git-town gt hasura heimdall "
    " kaggle kargo kbcli kubeone lambroll nelm nixos-rebuild shorebird snapcraft "
    " snapraid solana tea timoni toot unison wg ",
    "remote": " autossh clush dbclient ftp lftp mosh parallel-ssh pdsh pscp pssh rcp rsh rsync "
    " scp sftp smbclient ssh ssh-add ssh-copy-id ssh-keygen sshpass ",
    "shells": " ash bash csh dash fish ksh mksh sh tcsh zsh ",
    "sql_clients": " beeline clickhouse clickhouse-client cockroach cqlsh crash createdb createuser "
    " dropdb dropuser duckdb hive impala-shell initdb ksql litecli mariadb "
    " mariadb-admin mariadb-dump mariadb-import mssql-cli mycli mysql mysqladmin "
    " mysqlcheck mysqldump mysqlimport mysqlpump mysqlsh mysqlshow osql "
    " pg_archivecleanup pg_config pg_ctl pg_ctlcluster pg_dropcluster pg_dump "
    " pg_dumpall pg_isready pg_resetwal pg_resetxlog pg_restore pg_rewind pgbench "
    " pgcli presto psql reindexdb singlestore snow snowsql spark-sql sqlcipher sqlcl "
    " sqlcmd sqlite sqlite-utils sqlite3 sqlplus trino usql vacuumdb vsql ycqlsh "
    " ysqlsh ",
    "storage": " azcopy b2 ceph coscli dbxcli gdrive gluster gsutil hadoop hdfs juicefs lakectl "
    " mc mcli obsutil ossutil rados radosgw-admin rbd rclone s3cmd s4cmd s5cmd uplink ",
    "tasks": " ant doit gmake go-task gradle gradlew grunt gulp inv invoke just lein mage make "
    " mill mvn mvnd mvnw poe sbt task ",
    "text": " ack ag b2sum base32 base64 basenc bat batcat bzcat cat cksum cmp column comm cut "
    " diff diff3 dos2unix egrep envsubst expand fgrep fmt fold grep gsed head hexdump "
    " iconv join jq less md5 md5sum more nl nm objdump od paste pr readelf rev rg "
    " sdiff sed sha1sum sha224sum sha256sum sha512sum shasum shuf sort sponge strings "
    " tac tail tee tr unexpand uniq unix2dos wc xxd xzcat yq zcat zgrep zstdcat ",
    "toolchains": " aqua arduino-cli bower buck buck2 carthage carton choosenim cordova cpanm dlt "
    " docusaurus dub earthly elan elm-json forge fvm gatsby ghcup gleam grype haxelib "
    " hexo husky i18n-tasks ionic jabba jekyll jspm juliaup lefthook melos meltano "
    " meteor mint moon nativescript nimble nodebrew nvs overcommit paket pants "
    " phonegap phpenv pio platformio plenv plz prek proto rebar3 rig roswell rush rvm "
    " sdkmanager shards spack spago swiftenv swiftly tenv tfenv tfswitch tgenv tns "
    " tuist vcpkg vfox xcodes xmake xrepo ",
    "vaults": " akeyless aws-vault bao berglas bw bws chamber conjur credstash dcli doppler "
    " gopass gpg infisical keepassxc-cli keeper keyring lpass op pass passage rbw "
    " secret-tool security sops teller vault ",
    "version_control": " brz bzr dvc fossil hg jj p4 sl svn svnadmin ",
    "web": " aria2c curl grpcurl http https wget xh xhs ",
    "windows": " bcdedit cipher cmd del diskpart erase format format.com icacls iex irm iwr net "
    " netsh rd sc schtasks takeown wevtutil ",
    "workstation": " VBoxManage adb bkill bleachbit cheat condor_rm convert cowsay ed ex exiftool "
    " fastboot fastlane fdupes ffmpeg figlet hf huggingface-cli jdupes kadmin "
    " kadmin.local lprm magick mlflow mogrify nano notify-send nvim openssl pbpaste "
    " postsuper prlctl qdel rdfind say scancel sox swift tldr twilio vboxmanage vi vim "
    " virsh vmrun wandb xe xl ",
    "wrappers": " builtin busybox caffeinate catchsegv chronic chrt command dbus-run-session doas "
    " eatmydata env exec expect fakeroot firejail flock gtime gtimeout gxargs ionice "
    " ltrace nice noglob nohup numactl parallel pkexec prlimit proxychains run0 "
    " runuser screen script setarch setpriv setsid stdbuf strace su sudo sudoedit "
    " systemd-run taskset time timeout tmux torsocks toybox unbuffer unshare valgrind "
    " watch xargs xvfb-run ",
}
