"""Which family knows each program. Written by `make index`."""

FAMILIES = {
    "catalog.applications.content_management": (
        " bench directus discourse drush ghost magento magerun magerun2 n98-magerun n98-magerun2 "
        " n98-magerun2.phar nextcloud.occ occ strapi theme typo3 vtex wp wp-cli wp-cli.phar "
    ),
    "catalog.applications.office": (
        " airtable asana bugzilla clasp confluence confluence-cli crowdin gog gws ia jira linear lokalise2 "
        " mark notion ntn phrase tabcmd tolgee trello wlc zapier "
    ),
    "catalog.applications.payments": (
        " adyen alpaca binance-cli braintree chargebee lemonsqueezy longbridge mollie paddle paypal plaid "
        " razorpay recurly square stripe "
    ),
    "catalog.applications.personal_records": (
        " archivemail atuin buku calcurse calcurse-caldav dnote fetchmail gcalcli getmail gyb himalaya "
        " imapfilter imapsync isync joplin jrnl khard mbsync memo mu nb newsboat notesmd-cli notmuch "
        " obsidian-cli rmm timew todo-txt todo.sh todoist vdirsyncer watson "
    ),
    "catalog.applications.self_hosted": (
        " cloudron clpctl cpapi2 ejabberdctl filebrowser ghe-config-apply ghe-maintenance ghe-repl-promote "
        " ghe-upgrade ghe-user-suspend gitlab-ctl gitlab-psql gitlab-rails gitlab-rake gitlab-redis-cli "
        " gogs listmonk mcrcon miniflux mmctl mongooseimctl moosh plesk prosodyctl rcon rcon-cli "
        " register_new_matrix_user rocketchatctl synadm tootctl uapi v-change-user-password v-restore-user "
        " v-suspend-user v-suspend-web-domain virtualmin whmapi1 yunohost "
    ),
    "catalog.applications.wallets": (
        " anchor ape aptos bitcoin-cli cardano-cli cast celestia-appd chia dash-cli dfx dogecoin-cli "
        " electrum elements-cli ethdo ethereal evmosd gaiad geth injectived junod lighthouse lightning-cli "
        " litecoin-cli lncli lotus monero-wallet-cli near octez-client ord osmosisd prysmctl reth sncast "
        " solana solana-keygen soroban spl-token starkli stellar sui wasmd zcash-cli "
    ),
    "catalog.cloud.aws": (" aws aws2 copilot ecs-cli ecs-deploy ecspresso eksdemo lambroll pcluster "),
    "catalog.cloud.azure": (" az azd "),
    "catalog.cloud.batch_schedulers": (
        " badmin bkill bmod brequeue bstop bswitch canceljob condor_drain condor_hold condor_off "
        " condor_qedit condor_restart condor_rm condor_vacate condor_vacate_job consul crm dcos levant "
        " llcancel lsadmin marathonctl mesos nomad nomad-pack oardel pbsnodes pcs pjdel qalter qconf qdel "
        " qdisable qhold qmod qmove qrerun qsig qstop qterm rinstall rpower sacctmgr scancel scontrol "
        " scrontab serf srun wwctl "
    ),
    "catalog.cloud.configuration_management": (
        " ansible ansible-config ansible-doc ansible-galaxy ansible-inventory ansible-lint "
        " ansible-navigator ansible-playbook ansible-pull ansible-runner ansible-vault awx bolt bosh cdist "
        " cf-agent chef-apply chef-client chef-run chef-server-ctl chef-solo choria cinc-client colmena "
        " deploy-rs hab itamae juju knife mco mitamae morph nixops nixos-anywhere puppet puppetserver "
        " pyinfra salt salt-call salt-cloud salt-cp salt-key salt-run salt-ssh tower-cli "
    ),
    "catalog.cloud.gcloud": (" bq gcloud "),
    "catalog.cloud.hosting": (
        " acli anypoint-cli anypoint-cli-v4 appwrite aptible azion balena btp caprover cf clever "
        " cloudflared contentful convex convox coolify cpflow datocms deis deployctl dokku dokploy drycc "
        " eas edgio epinio faas-cli firebase fission fly flyctl flynn gigalixir heroku hs hubspot kamal "
        " koyeb kubeless lagoon modal mrsk mup netlify nhost northflank ntl nuctl piku platform ploi "
        " porter qovery railway render sanity scalingo shopify shuttle storyblok supabase surge swa "
        " terminus tsuru upsun vapor vc vercel wrangler wsk zcli zeabur "
    ),
    "catalog.cloud.image_registries": (
        " chainctl cosign crane gcrane harbor hub-tool imgpkg kaniko krane manifest-tool oras pack regbot "
        " regctl regsync skopeo "
    ),
    "catalog.cloud.infrastructure_as_code": (
        " amplify ampx atlantis atmos boundary cdk cdklocal cdktf cfn-cli cfy chalice cloud-init cobbler "
        " digger eb encore env0 formica hammer hcp nitric opentofu org-formation osls packer pulumi "
        " pulumilocal rain sam scalr sceptre serverless sls spacectl sst stack_master stacker taskcat "
        " terraform terragrunt terramate terraspace tfc tfctl tfe tflocal tfmigrate tfx tofu vagrant "
        " waypoint zappa "
    ),
    "catalog.cloud.kubernetes": (
        " cmctl helm helmfile helmsman k k9s kompose kube-linter kube-score kubecolor kubeconform kubectl "
        " kubectl-argo-rollouts kubectl-cnpg kubectx kubens kubetail kubeval kubie kustomize microk8s.helm "
        " microk8s.kubectl oc stern virtctl "
    ),
    "catalog.cloud.kubernetes_tools": (
        " aks-engine argo argocd argocd-autopilot arkade bmctl calicoctl chaos chaosctl chaosd chaoskube "
        " cilium cilium-dbg clusterctl consul-k8s crc crossplane ct ctlptl dapr descheduler devspace "
        " eksctl etcdadm flux fluxctl garden gkectl glasskube helmwave hetzner-k3s hypershift istioctl k0s "
        " k0sctl k3d k3s k3sup k8sec kapp kargo karmadactl kbcli kctrl keptn kind kluctl kn ko kops kots "
        " kpt kube-downscaler kube-janitor kubeadm kubecfg kubefirst kubekey kubeone kubes kudo kumactl "
        " kwokctl linkerd litmusctl loft meshctl microk8s minikube minishift nelm nkp ocm odo okteto "
        " omnictl openshift-install operator-sdk pks powerfulseal pumba qbec rancher rke rke2 rosa sealos "
        " skaffold skupper sonobuoy subctl talosctl tanzu timoni tk tkgi tkn vcluster vela werf zarf "
    ),
    "catalog.cloud.ml_platforms": (
        " anyscale beam bentoml cerebrium clearml-data datalad dstack earthengine feast firectl gradient "
        " hf huggingface-cli kaggle kfp lightning mlflow oxen polyaxon pyflyte ray replicate runai seldon "
        " tecton tensorboard torchserve wandb "
    ),
    "catalog.cloud.monitoring": (
        " amtool auditbeat axiom checkly configcat cortextool cronitor datadog-agent datadog-ci dog "
        " dogshell dtctl dvc-cli dynatrace elastic-agent filebeat firehydrant flagsmith flipt gdg grafana "
        " grafana-cli grafanactl growthbook grr heartbeat honeycomb icinga2 icingacli kapacitor "
        " launchdarkly ldcli lnms logcli lokitool manage_agents metricbeat mimirtool monaco netdatacli "
        " newrelic omd opsgenie ossec-control packetbeat pagerduty pd pd-send promtool pup reflag rootly "
        " send_nsca sensuctl sentry-cli siggy sloctl splunk statsig statuspage unleash uptimerobot "
        " wazuh-control zabbix-cli zabbix_proxy zabbix_sender zabbix_server "
    ),
    "catalog.cloud.object_stores": (
        " azcopy b2 bcecmd coscli coscmd dbfs dbxcli gdrive gfal-copy globus gsutil iadmin iput irmtrash "
        " itrim lakectl mc mcli mega-cp mega-mv mega-put megaput megarm obsutil ossutil qshell rclone "
        " rucio s3cmd s3qlrm s4cmd s5cmd tosutil uplink xrdcp "
    ),
    "catalog.cloud.other_providers": (
        " aliyun baremetal brev bx cbt cherryctl cinder cinder-manage civo cloudmonkey cmk cntb crusoe "
        " custodian databricks designate doctl exo gam glance glance-manage gscloud hcloud headscale "
        " heat-manage ibmcloud ionosctl ironic keystone-manage kolla-ansible linode linode-cli m365 maas "
        " magnum manila metal nebius neutron nova nova-manage oci onecluster onedatastore oneflow onegroup "
        " onehost oneimage onetemplate oneuser onevm onevnet openstack ovhai ovhcloud pac paperspace "
        " pspace runpodctl scw sf sfdx sky slcli stackit tailscale tccli tctl triton trove tsh twc ucloud "
        " upctl vastai vultr vultr-cli yc "
    ),
    "catalog.cloud.storage_clusters": (
        " ceph ceph-volume cephadm dmg drbdadm exportfs garage gluster horctakeover ipfs isi juicefs "
        " linstor longhornctl mayactl mmapplypolicy mmchconfig mmchdisk mmcrfs mmcrnsd mmdeldisk "
        " mmdelfileset mmdelfs mmdelnode mmdelnsd mmdelsnapshot mmexpelnode mmrestorefs mmshutdown "
        " mmumount mmunlinkfileset navicli naviseccli paircreate pairresync pairsplit pstcli purefs "
        " purehost purepgroup purepod purevol pxctl rados radosgw-admin raidcom rbd storageos svctask "
        " symaccess symclone symdev symmir symrdf symsg symsnapvx tridentctl tunefs.lustre uemcli "
    ),
    "catalog.cloud.virtual_machines": (
        " VBoxManage anka colima docker-machine engine-cleanup esxcfg-nas esxcfg-vmknic esxcfg-vswitch "
        " esxcli gnt-backup gnt-cluster gnt-instance gnt-node govc guestfish ha-manager hosted-engine "
        " imgadm incus lima limactl localcli lxc lxc-attach lxc-snapshot multipass ncli nixos-container "
        " orb orbctl ovftool pct prlctl pveceph pvecm pvenode pvesh pvesm pvesr pveum qemu-img qm quickemu "
        " tart utmctl vboxmanage vim-cmd virsh virt-copy-in virt-customize virt-edit virt-resize "
        " virt-sparsify virt-tar-in vmadm vmctl vmkfstools vmrun vmware-cmd vzctl xe xl xo-cli "
    ),
    "catalog.databases.consoles": (
        " accumulo adrci aql arangosh asadm asmcmd bconsole dgmgrl dscli dsmadmc fdbcli ggsci gremlin "
        " gremlin.sh gsql hbase hudi-cli hudi-cli.sh ndb_mgm nebula-console pig rman runmqsc slonik "
        " symconfigure tibemsadmin zkCli zkCli.sh zookeeper-shell zookeeper-shell.sh "
    ),
    "catalog.databases.data_pipelines": (
        " airbyte airflow alluxio bruin cadence csvsql dagster dagster-cloud dataform dbt dbt-cloud dlt "
        " dsjob fivetran flink flytectl hadoop hdfs ingestr kedro kestra kudu lakefs mapred meltano n8n "
        " nessie nessie-gc nextflow nifi oozie ozone pachctl pinot-admin.sh pmcmd prefect pyiceberg "
        " pyspark schematool sling snakemake spark-shell sqlmesh sqoop stop-dfs.sh stop-hbase.sh "
        " stop-yarn.sh superset temporal wmill zbctl "
    ),
    "catalog.databases.hosted": (
        " avn ccloud clickhousectl decodable fauna memsqlctl meroxa milvus_cli momento mongocli neonctl "
        " pinecone pscale rockset sdb-admin spacetime stardog-admin tb ticloud turso upstash weaviate-cli "
        " xata ybm ydb zilliz "
    ),
    "catalog.databases.migrations": (
        " aerich alembic atlas beanie db-migrate dbmate diesel dotnet-ef drizzle-kit efbundle flyway goose "
        " hasura knex liquibase migrate migrate-mongo mikro-orm mongock node-pg-migrate pg-schema-diff "
        " pgmigrate pgroll pgschema phinx piccolo postgrator prisma reshape ridgepole sea-orm-cli sequel "
        " sequelize sequelize-cli sqitch sql-migrate sqlx tern tortoise typeorm typeorm-ts-node-commonjs "
        " typeorm-ts-node-esm yoyo "
    ),
    "catalog.databases.nosql_clients": (
        " crdb-cli cypher-shell influx influx3 iredis keydb-cli mgconsole mongo mongod mongodump "
        " mongoexport mongofiles mongoimport mongorestore mongos mongosh mongostat mongotop "
        " redis-check-aof redis-cli redis-server redli rladmin valkey-check-aof valkey-cli "
    ),
    "catalog.databases.nosql_tools": (
        " arangoimp arangoimport arangorestore cbbackupmgr cbimport cbrestore cbtransfer couchrestore "
        " dsbulk dynamodump edgedb etcdctl firestore-import gel memcflush memcrm memflush memrm "
        " neo4j-admin nodetool rethinkdb rupdate s-put s-update sctool sstablelevelreset sstableloader "
        " sstablerepairedset sstablescrub sstablesplit surreal tdb2.tdbupdate tdbupdate "
    ),
    "catalog.databases.queues": (
        " activemq amqp-consume amqp-get amqp-publish amqsget amqsput artemis asynq bookkeeper celery "
        " confluent dmpmqmsg emqx emqx_ctl endmqlsr endmqm fluvio gearadmin jikkou kaf kafka-acls "
        " kafka-acls.sh kafka-avro-console-producer kafka-avro-console-producer.sh kafka-client-metrics "
        " kafka-client-metrics.sh kafka-cluster kafka-cluster.sh kafka-configs kafka-configs.sh "
        " kafka-console-producer kafka-console-producer.sh kafka-consumer-groups kafka-consumer-groups.sh "
        " kafka-delegation-tokens kafka-delegation-tokens.sh kafka-delete-records kafka-delete-records.sh "
        " kafka-features kafka-features.sh kafka-leader-election kafka-leader-election.sh "
        " kafka-metadata-quorum kafka-metadata-quorum.sh kafka-producer-perf-test "
        " kafka-producer-perf-test.sh kafka-reassign-partitions kafka-reassign-partitions.sh "
        " kafka-server-stop kafka-server-stop.sh kafka-share-groups kafka-share-groups.sh kafka-storage "
        " kafka-storage.sh kafka-streams-application-reset kafka-streams-application-reset.sh "
        " kafka-streams-groups kafka-streams-groups.sh kafka-topics kafka-topics.sh kafka-transactions "
        " kafka-transactions.sh kafka-verifiable-producer kafka-verifiable-producer.sh kafkacat kafkactl "
        " kcat kcctl kcl lavinmqctl mosquitto_passwd mosquitto_pub mosquitto_sub mqadmin mqshutdown mqttx "
        " nats nats-server nsc pulsar-admin pulsar-client pulsar-daemon pulsarctl qpid-config "
        " rabbitmq-plugins rabbitmq-queues rabbitmq-streams rabbitmq-upgrade rabbitmqadmin rabbitmqctl rpk "
        " setmqaut sidekiqctl sqsmover to_nsq topicctl vmq-admin zkCleanup.sh zkServer zkServer.sh "
        " zookeeper-server-stop zookeeper-server-stop.sh "
    ),
    "catalog.databases.search_engines": (
        " algolia curator curator_cli ecctl elasticdump elasticsearch-keystore elasticsearch-node "
        " elasticsearch-setup-passwords elasticsearch-shard elasticsearch-users escli esctl esrally "
        " kibana-keystore logstash-keystore meili meilisearch multielasticdump opensearch-benchmark "
        " opensearch-cli opensearch-keystore opensearch-node opensearch-shard quickwit searchd "
        " securityadmin.sh solr traffic_ctl typesense vespa "
    ),
    "catalog.databases.servers": (
        " HDB admintools aria_chk asinfo asrestore bcp couchbase-cli crsctl db2 db2_kill db2move db2stop "
        " dbshut deinstall dolt emctl etcd freebcp gbak gfix gh-ost gpcopy gpdbrestore gprestore gpstop "
        " hdbnsutil immuadmin impdp influxctl influxd influxd-ctl innobackupex lsnrctl mariabackup "
        " mariadb-backup mariadb-secure-installation mariadbd mariadbd-safe masterha_master_switch maxctrl "
        " mssql-conf mydumper myisamchk myloader mysql.server mysql_secure_installation mysqld "
        " mysqld_multi mysqld_safe ndbd ndbmtd nzrestore nzstop onbar oninit onmode onparams onspaces "
        " ontape oradim orapwd orchestrator-client patronictl pcp_detach_node pcp_promote_node "
        " pcp_recovery_node pcp_stop_pgpool pd-ctl pg_autoctl pg_createsubscriber pg_format "
        " pg_renamecluster pg_repack pg_upgrade pg_upgradecluster pgloader pgsync prodel proshut proxysql "
        " pt-archiver pt-find pt-kill pt-online-schema-change pt-replica-restart pt-show-grants "
        " pt-slave-restart pt-table-sync repmgr riak riak-admin rrdtool sapcontrol sqlboiler sqlpackage "
        " srvctl stolonctl stopsap thanos tikv-ctl tiup tsdb vmrestore voltadmin vtctl vtctlclient "
        " vtctldclient whisper-resize whisper-resize.py xtrabackup yb-admin yb-ts-cli "
    ),
    "catalog.development.ai_assistants": (
        " aichat aider cline crush cursor-agent kiro-cli llm lms mods ollama q qwen repomix sgpt tgpt "
    ),
    "catalog.development.api_clients": (
        " ab autocannon awscurl bombardier evans gq graphqurl grpc_cli grpcurl hey httpx hurl lwp-request "
        " oha restish vegeta "
    ),
    "catalog.development.app_toolchains": (
        " arduino-cli briefcase brownie buildozer cordova emulator expo expo-cli forge hardhat idf.py "
        " ionic mbed mbed-tools nativescript phonegap pio platformio qmk react-native tauri tinygo tns "
        " truffle wails west "
    ),
    "catalog.development.build_tools": (
        " autoconf automake autoreconf babel bcftools cython dlv doxygen gopls gunicorn javac jsdoc "
        " kotlinc latexmk meson mockgen next ninja nuxt parcel pdoc pip-autoremove pip-compile pip-sync "
        " pipdeptree pkg-config plink postcss protoc purgecss pyreverse rollup samtools sass scalac "
        " sphinx-apidoc sphinx-build storybook swc tailwindcss tsup typedoc uvicorn vcftools xcodebuild "
        " zig "
    ),
    "catalog.development.ci_services": (
        " act act_runner bitrise-cli bk buildkite-agent circleci codefresh codemagic-cli drone "
        " forgejo-runner gitlab-runner gocd-cli harness jcli jenkins jenkins-cli jenkins-cli.jar "
        " jenkins-jobs jx mergify octo octopus sem spin st2 teamcity travis woodpecker-cli zuul-client "
    ),
    "catalog.development.coding_agents": (" claude codex gemini hermes opencode "),
    "catalog.development.compilers": (
        " c++ cc clang clang++ cmake esbuild g++ gcc gfortran ghc ld nasm nvcc rustc swiftc tcc tsc vite "
        " webpack "
    ),
    "catalog.development.editors": (
        " ed emacs emacsclient ex gvim hexedit joe mcedit micro mvim nano nvim pico vi view vim vimdiff "
    ),
    "catalog.development.formatters": (
        " alejandra astyle autoflake autopep8 autotyping biome black buildifier clang-format cmake-format "
        " docformatter dprint eslint fourmolu fprettify gindent gofmt gofumpt goimports google-java-format "
        " indent isort jsonnetfmt ktlint latexindent mdformat nixfmt nixpkgs-fmt ocamlformat ormolu "
        " perltidy php-cs-fixer phpcbf pint prettier pyupgrade rubocop ruff rustfmt scalafmt shfmt "
        " snakefmt sort-package-json standardrb stylelint stylish-haskell stylua swiftformat tex-fmt tidy "
        " toml-sort uncrustify yapf "
    ),
    "catalog.development.framework_consoles": (
        " ace artisan bee console craft django-admin django-admin.py doctrine doctrine-migrations flask "
        " litestar lucky manage.py marten masonite-orm mix orator payload propel rails rake spark symfony "
        " yii "
    ),
    "catalog.development.linters": (
        " actionlint bandit basedpyright brakeman checkstyle clang-tidy cloc codespell commitlint cppcheck "
        " depcheck deptry detekt dmypy eradicate flake8 gitlint golangci-lint govulncheck hadolint hlint "
        " include-what-you-use knip lint-imports lint-staged luacheck madge markdownlint mypy nbqa "
        " npm-check oxlint phpcs phpmd phpstan pip-audit pmd pre-commit psalm pycln pycodestyle pydocstyle "
        " pyflakes pylint pyright rector reek shellcheck sqlfluff staticcheck swiftlint syncpack tokei "
        " ts-prune ts-remove-unused ts-unused-exports ty typos unimport vale vue-tsc vulture yamllint "
    ),
    "catalog.development.local_environments": (
        " apptainer ddev devbox devcontainer devenv distrobox distrobox-enter flox gpgconf herd hivemind "
        " kitchen lando localstack molecule mutagen overmind process-compose rdctl sail simctl singularity "
        " telepresence toolbox valet warden watchman wp-env xcrun zellij zenml "
    ),
    "catalog.development.task_runners": (
        " ant bazel bazelisk castor clj clojure doit dotnet-cake gmake go-task gradle gradlew grunt gulp "
        " inv invoke jake just lein mage make makers mask mill mvn mvnd mvnw nox phing poe robo sbt sbtn "
        " task tox xc "
    ),
    "catalog.development.test_runners": (
        " ava bats behat behave busted c8 codecept coverage ctest cucumber cucumber-js cypress gcovr "
        " ginkgo gotestsum infection jasmine jest karma lcov mocha mutmut nightwatch nose2 nosetests nyc "
        " paratest pest phpspec phpunit playwright py.test pytest richgo rspec runtests.py stryker "
        " testcafe uvu vitest wdio "
    ),
    "catalog.development.toolchains": (
        " aftman akku alr appium aqua asdf basher bob bower bpkg buck buck2 buf bvm carthage carton cask "
        " catkin choosenim circup colcon coursier cpan cpanm cpm cs direnv dub dune dvm earthly eim elan "
        " eldev elm-json emsdk espup esy exenv fnm forc foundryup frum fvm ghcup gleam goenv goup grype "
        " gup gvm haxelib husky i18n-tasks jabba jbang jenv jpm jspm juliaup kas kerl kiex lake lefthook "
        " libman luaenv melos mint mise module moon mops mpm n nimble nodebrew nodenv nrm nuke nvm nvs "
        " overcommit paket pants pear pecl perlbrew pew phive phpbrew phpenv pie pkgx plenv plz prek proto "
        " pyenv raco rbenv rebar3 rig rokit roswell rtx rugby rush rustup rvm scarb sdk sdkmanager shards "
        " simple-git-hooks skills solc-select spack spago svm swiftenv swiftly tenv tfenv tfswitch tgenv "
        " tlmgr trex trunk tuist v vcpkg vf vfox volta vpm wally wapm xcodes xmake xrepo yalc yrm zef "
        " zigup zvm "
    ),
    "catalog.development.web_frameworks": (
        " amber astro blitz buffalo cake cedar copier docusaurus ember gatsby goctl grails hanami hexo "
        " hugo hygen jekyll jupyter mdbook meteor mkdocs mn nest ng nuxi padrino plop quarkus quarto "
        " quasar redwood rw shadcn spring svelte-kit vue vue-cli-service yo zola "
    ),
    "catalog.files.backups": (
        " amlabel autorestic barman barman-cloud-restore borg borgmatic bpexpdate bpimage bplabel "
        " bprestore btape btrbk bup bupstash burp clickhouse-backup dbcheck deja-dup dsmserv duplicacy "
        " duplicati-cli duplicity ghe-restore kopia litestream medusa nsrjb nsrmm omnidb pbm pgbackrest "
        " plakar proxmox-backup-client proxmox-backup-manager prunef qmrestore rdiff-backup rear restic "
        " resticprofile rotate-backups rustic sanoid snapper tarsnap timeshift urbackupsrv velero wal-g "
        " xfsrestore zbackup "
    ),
    "catalog.files.cleaners": (
        " attr bcwipe bleachbit brename clamdscan clamscan convmv czkawka czkawka-cli czkawka_cli detox "
        " dot_clean duperemove edir exch f2 fclones fdupes filebot findup gio gomi gtrash gvfs-rm "
        " gvfs-trash hardlink imv jdupes kioclient ktrash mac-cleanup massren mmv mnamer mole organize qmv "
        " rdfind rip rmlint rmlint.sh rnm rnr sdmem setfattr sfill sswap symlinks tmpreaper tmpwatch trash "
        " trash-restore trashy vidir xattr zmv "
    ),
    "catalog.files.data_files": (
        " bamutil bedops bedtools cdo cellbender clipkit csvclean csvcut csvformat csvgrep csvtk cutadapt "
        " fastp gatk gdal gdal_translate gdaladdo gdalmanage gdalwarp gdcmanon gmx gotree h5clear h5repack "
        " imposm in2csv las2las las2txt lasclip lasduplicate lasmerge lasnoise lasthin laszip "
        " llama-quantize mapshaper ncap2 ncatted ncks ncpdq ncra ncrcat ncrename ncwa nominatim nw_prune "
        " obabel odgi ogr2ogr ogrinfo onnxsim osm2pgrouting osm2pgsql osmconvert osmfilter osmium osmosis "
        " pairtools parquet parquet-cli pdal pdb_delchain pdb_delelem pdb_delhetatm pdb_delres pdbfixer "
        " picard plink2 polygraphy purge_dups qgis_process qsv raster2pgsql saga_cmd sambamba seqkit seqtk "
        " shp2pgsql tile-join tippecanoe trimal vg vsearch whitebox_tools xan xsv "
    ),
    "catalog.files.dotfiles": (
        " FreeFileSync chezmoi csync2 dotbot dotdrop dotter dropbox fpsync homeshick homesick konsave "
        " lsyncd mackup maestral mkrc nextcloudcmd onedrive osync.sh owncloudcmd rcdn rcup stow syncthing "
        " tuckr unison vcsh xstow yadm "
    ),
    "catalog.files.media": (
        " AtomicParsley MP4Box aacgain advdef advpng advzip avconv avifenc beet calibredb cjpeg cjxl "
        " composite convert djpeg djxl ebook-convert ect exiftool exiv2 eyeD3 ffmpeg flac gallery-dl gdown "
        " ghostscript gifsicle gm gs guetzli heif-convert id3v2 image_optim imageoptim jhead jpegoptim "
        " jpegtran kid3-cli lame libreoffice lowriter magick mat2 metaflac mid3v2 mkvpropedit mogrify "
        " montage mp3gain mutool normalize-audio ocrmypdf optipng opusenc oxipng pdf2ps pdfseparate pdftk "
        " pdftocairo pdftoppm pdftotext pdfunite pngcrush pngquant ps2pdf qpdf sips soffice sox svgo "
        " transmission-remote trimage vorbiscomment weasyprint wkhtmltopdf youtube-dl yt-dlp "
    ),
    "catalog.files.text_rewriters": (
        " 2to3 PlistBuddy ambr ast-grep augtool codemod comby crudini dasel enca enconv fastmod fromdos "
        " htmlq jscodeshift json mlr nbstripout nkf patchelf plutil recode replace-in-file rpl ruplacer sd "
        " spatch strip strip-nondeterminism todos upx wiggle xml xmlstarlet zipcloak "
    ),
    "catalog.network.devices": (
        " arduino-cloud-cli c8y chip-tool clogin coap-client esphome fioctl fnlogin gnmic gnoic ha "
        " hass-cli hb-service hlogin homey iotedge iotedgedev jlogin kasa knxtool mender-cli meraki "
        " mosquitto_ctrl napalm netconf-console netconf-console2 netmiko-cfg panxapi.py particle "
        " smartthings snmpset snmpusm snmpvacm tedge ttn-lw-cli tuya-cli "
    ),
    "catalog.network.dns": (
        " AdGuardHome acme.sh akamai bunny certbot cfcli cli4 cli53 ddclient dehydrated dnscontrol "
        " dnsimple easyrsa ejbca.sh external-dns fastly flarectl gandi getcert ipa-getcert kea-shell "
        " keactrl keymgr knotc knsupdate lego letsencrypt lexicon namecheap ns1 nsd-control nsupdate "
        " octodns-sync ods-enforcer pdns_control pdnsutil pihole porkbun rec_control rndc squid varnishadm "
        " varnishreload "
    ),
    "catalog.network.interfaces": (
        " airmon-ng apf arp arptables arptables-restore awg-quick bgpctl birdc birdcl brctl bridge "
        " connmanctl conntrack create_ap cscli csf devlink dhclient dhcpcd dpdk-devbind dpdk-devbind.py "
        " ebtables ebtables-restore ethtool expressvpn fail2ban-client ferm firehol firewall-cmd "
        " firewall-offline-cmd fw4 gobgp hostctl hostess ifconfig ifdown ifenslave ifmetric ifreload "
        " ifrename ifup ip ip6tables ip6tables-legacy ip6tables-nft ip6tables-restore ipsec ipset iptables "
        " iptables-apply iptables-legacy iptables-legacy-restore iptables-nft iptables-nft-restore "
        " iptables-restore ipvsadm ivpn iw iwconfig iwctl macchanger mii-tool mozillavpn mullvad nameif "
        " ndp netbird netctl netctl-auto netfilter-persistent netplan networkctl nft nmcli nmstatectl "
        " nordvpn occtl openconnect openfortivpn openvpn openvpn3 ospfctl ovn-nbctl ovn-sbctl ovs-appctl "
        " ovs-dpctl ovs-ofctl ovs-vsctl pfctl piactl pivpn poff pon pppoe-start pppoe-stop protonvpn "
        " protonvpn-cli pve-firewall rdma resolvconf resolvectl rfkill route shorewall sshuttle strongswan "
        " swanctl tc tcdel tcset teamdctl tinc tunctl twingate udhcpc ufw unbound-control upnpc vconfig "
        " vpnc vpnc-disconnect vtysh warp-cli wg wg-quick wicked windscribe wondershaper wpa_cli "
        " xdp-filter xdp-loader zerotier-cli "
    ),
    "catalog.network.mail_servers": (
        " amavisd-release cyr_expire cyradm doveadm ipurge maddyctl mailman pfdel pmgsh postconf postfix "
        " postfixadmin-cli postqueue postsuper qmHandle sa-learn smtpctl stalwart-cli sympa vdeldomain "
        " vdeluser zmcontrol zmmailbox zmprov "
    ),
    "catalog.network.messaging": (
        " apprise blat bsky discord.sh exim gammu-smsd-inject go-sendxmpp goat gotify mail mailchimp "
        " mailgun mailsend mailsend-go mailx matrix-commander mpack msmtp mutt nc ncat neomutt netcat "
        " nexmo ntfy nylas plivo pop postmark pushover resend s-nail sendEmail sendemail sendgrid sendmail "
        " sendxmpp signal-cli slack slack-cli slackcat smtp-cli socat ssmtp swaks telegram-cli "
        " telegram-send telnet telnyx tgsend toot twurl vonage wall websocat wscat xurl youtube-upload "
        " youtubeuploader zulip-send "
    ),
    "catalog.network.telephony": (
        " asterisk fs_cli fwconsole kamcmd kamctl opensips-cli opensipsctl radclient rasterisk twilio "
    ),
    "catalog.network.web_servers": (
        " 3scale a2disconf a2dismod a2dissite a2enconf a2enmod a2ensite adc angie apache2 apache2ctl "
        " apachectl apictl apigeecli apigeetool apisix asadmin caddy catalina.sh deck f5 frankenphp "
        " glooctl hapee-cli haproxy haproxyctl httpd jboss-cli jboss-cli.sh kong kongctl lswsctrl nginx "
        " ngrok openresty opmnctl passenger-config pumactl rover stopManagedWebLogic.sh stopManager.sh "
        " stopNode.sh stopServer.sh stopWebLogic.sh tmsh tyk tyk-sync unitc uwsgi wgc "
    ),
    "catalog.packages.node": (
        " bunx cnpm concurrently corepack cross-env cross-env-shell dotenv dotenvx env-cmd lerna nlx "
        " nodemon npm npm-run-all npx nr nx pnpm pnpx run-p run-s tnpm turbo yarn yarnpkg "
    ),
    "catalog.packages.operating_systems": (
        " SUSEConnect abroot add-apt-repository apk apt apt-add-repository apt-fast apt-get apt-key "
        " aptitude archinstall aura aurman bootc brew bsdinstall convert2rhel darwin-rebuild deb-get dnf "
        " do-release-upgrade dpkg dpkg-divert dpkg-reconfigure dpkg-statoverride eclean-kernel emerge "
        " eopkg fink flatpak guix home-manager lbu leapp mas mhwd mhwd-kernel microdnf nala nh nix "
        " nix-channel nix-collect-garbage nix-env nix-store nixos-install nixos-rebuild oma opkg ostree "
        " owut pacaur package-cleanup pacman pacman-key pacstall pacstrap pamac paru pikaur pikman pkcon "
        " pkg pkg_deinstall pkg_delete pkgin pkgrm port ppa-purge pro prt-get removepkg rpm rpm-ostree "
        " rpmkeys sbopkg scoop setup-alpine setup-disk shelly slackpkg slapt-get snap subscription-manager "
        " suseconnect swupd synopkg tasksel tdnf transactional-update trizen ua updatectl urpme "
        " urpmi.removemedia winget xbps-remove yaourt yay yum yum-config-manager zypper "
    ),
    "catalog.packages.other_languages": (
        " bundle bundler cabal cargo cargo-release composer conan cross dart dotnet flutter gem go "
        " luarocks msbuild nuget opam pod stack swift "
    ),
    "catalog.packages.python": (
        " conda flit hatch mamba maturin micromamba nbdev_conda nbdev_pypi nbdev_release_both "
        " nbdev_release_gh nbdev_release_git pdm pip pipenv pipx pixi poetry pypi-cleanup rye setup.py "
        " twine uv uvx venv virtualenv "
    ),
    "catalog.packages.registries": (
        " anaconda aptly artifactory-cleanup attic cachix charmcraft cloudsmith devpi dput dupload fury jf "
        " jfrog nexus-cli nexus3 package_cloud pulp pulp-admin registry reprepro snapcraft "
    ),
    "catalog.packages.release_tools": (
        " angular-cli-ghpages appcenter aurpublish auto bodhi bumpp changelogen changeset "
        " chrome-webstore-upload clean-publish code-push copr-cli cpan-upload cr dzil electron-builder "
        " fastlane fedpkg fullrelease gh-pages ghp-import ghr github-release goreleaser jreleaser jsr "
        " knope koji komac mike milla minil ngh np osc ovsx pdk pkgctl release-it release-please "
        " release-plz semantic-release shipjs shorebird steamcmd tbump vsce web-ext wingetcreate "
    ),
    "catalog.security.credentials": (
        " aws-sso aws-vault docker-credential-desktop docker-credential-ecr-login docker-credential-gcloud "
        " docker-credential-gcr docker-credential-osxkeychain docker-credential-pass "
        " docker-credential-secretservice docker-credential-wincred envchain firefox_decrypt "
        " git-credential-cache git-credential-libsecret git-credential-manager git-credential-osxkeychain "
        " git-credential-store granted impacket-secretsdump keyring kwallet-query lazagne mimikatz oauth2l "
        " oidc-token pypykatz saml2aws secret-tool secretsdump.py security summon "
    ),
    "catalog.security.identity": (
        " a0deploy adtool auth0 authelia bak2db clerk descope dsconf dsconfig dsctl dsidm dsrepl "
        " dsreplication fga htdigest htpasswd hydra import-ldif ipa ipa-cacert-manage ipa-client-install "
        " ipa-getkeytab ipa-replica-install ipa-replica-manage ipa-restore ipa-server-install ipactl "
        " k5srvutil kadmin kadmin.local kanidm kc.sh kcadm kcadm.sh kcreg.sh kdb5_ldap_util kdb5_util "
        " kdestroy keto kpasswd kratos ldapadd ldapadduser ldapdelete ldapdeletegroup ldapdeletemachine "
        " ldapdeleteuser ldapmodify ldapmodifyuser ldapmodrdn ldappasswd ldapsetpasswd ldif2db msktutil "
        " okta onelogin ory rpcclient samba-tool slapadd slapmodify smbcacls smbldap-passwd "
        " smbldap-useradd smbldap-usermod spire-server uaac workos zed "
    ),
    "catalog.security.keys": (
        " age ccdecrypt ccencrypt ccrypt certutil fido2-token gpg gpg-card gpg-connect-agent gpg2john "
        " gpgsm jarsigner keepass2john keybase keychain keytool mcrypt melt minisign mkcert openssl "
        " paperkey pk12util pkcs11-tool pkcs15-init puttygen rage signify softhsm2-util sq ssh-agent "
        " ssh2john ssh2john.py step systemd-creds tpm2_unseal ykman ykpersonalize yubico-piv-tool "
    ),
    "catalog.security.secret_stores": (
        " agenix akeyless bao berglas blackbox_cat blackbox_decrypt_all_files bw bws chamber confidant "
        " conjur cotp credstash dcli doppler dotenv-vault ejson enpass-cli esc eyaml fnox git-crypt "
        " git-secret gopass infisical keepassxc-cli keeper kpcli ksm kubeseal kure lpass op pa pash pass "
        " pass-cli passage passbolt phase prs rbw safe secrethub sops teller totp-cli transcrypt vals "
        " vault "
    ),
    "catalog.system.desktop": (
        " SwitchAudioSource abbr aerospace amixer audtool autojump autorandr awww balooctl bindkey "
        " blueutil boxes brightnessctl bspc cheat cliphist clipman cmus-remote copyq cowsay dialog "
        " displayplacer dmenu dockutil dunstctl dunstify duti espanso espeak espeak-ng eww figlet fileicon "
        " fuzzel gammastep gnome-extensions gnome-screenshot grim hyprctl hyprpm hyprsunset i3-msg kdialog "
        " kpackagetool kscreen-doctor leave light lolcat look maim makoctl mocp mpc mysides niri "
        " notify-send pacmd pactl pamixer pbcopy pbpaste playerctl polybar-msg pulseaudio-ctl pulsemixer "
        " redshift reset riverctl rofi say screencapture scrot setxkbmap skhd spd-say spicetify spotify "
        " spotify_player swaymsg swaync-client swww terminal-notifier tldr toilet whiptail wl-copy "
        " wl-paste wlr-randr wmctrl wofi wpctl xbacklight xclip xdg-desktop-menu xdg-mime xdg-settings "
        " xdotool xmodmap xprop xrandr xsel xset xsetroot yabai yad yank zenity "
    ),
    "catalog.system.disks": (
        " Ventoy2Disk.sh addpart badblocks balena-etcher blkdeactivate blkdiscard blockdev bmaptool "
        " btrfs-convert btrfs-zero-log btrfstune caligula cdrdao cdrecord cdrskin cfdisk cgdisk dasdfmt "
        " dd_rescue ddrescue debugfs delpart disko disko-install dosfsck dosfslabel dphys-swapfile "
        " dvd+rw-format e2fsck e2image e2label e2undo etcher-cli exfatfsck exfatlabel f3fix f3probe "
        " fatlabel fatresize fdasd fdformat fdisk fio fixparts fsadm fsarchiver fsck fsck.apfs "
        " fsck.bcachefs fsck.bfs fsck.btrfs fsck.exfat fsck.ext2 fsck.ext3 fsck.ext4 fsck.f2fs fsck.fat "
        " fsck.gfs2 fsck.hfs fsck.hfsplus fsck.jfs fsck.lustre fsck.minix fsck.msdos fsck.nilfs2 fsck.ntfs "
        " fsck.ocfs2 fsck.reiser4 fsck.reiserfs fsck.ubifs fsck.udf fsck.vfat fsck.zonefs fsck_apfs "
        " fsck_ffs fsck_hfs fsck_msdos fsfreeze gdisk growisofs growpart install-mbr isohybrid jfs_mkfs "
        " kpartx livecd-iso-to-disk losetup make-bcache mkdosfs mke2fs mkexfatfs mkfs mkfs.apfs "
        " mkfs.bcachefs mkfs.bfs mkfs.btrfs mkfs.exfat mkfs.ext2 mkfs.ext3 mkfs.ext4 mkfs.f2fs mkfs.fat "
        " mkfs.gfs2 mkfs.hfs mkfs.hfsplus mkfs.jfs mkfs.lustre mkfs.minix mkfs.msdos mkfs.nilfs2 mkfs.ntfs "
        " mkfs.ocfs2 mkfs.reiser4 mkfs.reiserfs mkfs.ubifs mkfs.udf mkfs.vfat mkfs.xfs mkfs.zonefs mkntfs "
        " mkreiserfs mkswap mkudffs mount mount.cifs mount.nfs mount_apfs mount_nfs mount_nullfs "
        " mount_smbfs ms-sys nbd-client newfs newfs_apfs newfs_exfat newfs_hfs newfs_msdos newfs_udf "
        " nilfs-resize ntfs-3g ntfsclone ntfsfix ntfslabel ntfsresize ntfsundelete ocs-sr partclone.btrfs "
        " partclone.dd partclone.ext4 partclone.fat32 partclone.ntfs partclone.restore partclone.xfs "
        " parted partimage partx reiserfsck resize.f2fs resize2fs resizepart rpi-imager scrub sfdisk "
        " sgdisk swaplabel swapoff swapon systemd-repart tune.exfat tune2fs udisksctl ufiformat umount "
        " umount.cifs umount.nfs ventoy wipefs wodim woeusb xfs_admin xfs_copy xfs_db xfs_freeze "
        " xfs_growfs xfs_mdrestore xfs_quota xfs_repair zerofree zramctl "
    ),
    "catalog.system.firmware": (
        " STM32_Programmer_CLI afulnx amdvbflash avrdude bootctl bootupctl bossac crossystem devmem "
        " devmem2 dfu-programmer dfu-util dracut edl efi-updatevar efibootmgr efivar espefuse espefuse.py "
        " espflash esptool esptool.py extlinux flash-kernel flash_erase flash_eraseall flashcp flashrom "
        " flint fw_setenv fwupdmgr fwupdtool genkernel grub-bios-setup grub-editenv grub-install "
        " grub-mkconfig grub-reboot grub-set-default grub2-editenv grub2-install grub2-mkconfig "
        " grub2-reboot grub2-set-default grub2-setpassword grubby i2cset iceprog kernel-install kernelstub "
        " lilo limine mender minipro mkinitcpio mkinitfs mkinitrd mokutil mstflint mtd mtd_debug mtk "
        " nandwrite nrfjprog nvflash nvramtool odin4 openFPGALoader openocd picotool probe-rs "
        " proxmox-boot-tool pyocd rauc refind-install rkdeveloptool rpi-eeprom-config rpi-eeprom-update "
        " rpi-otp-private-key rpi-update sas2flash sas3flash sbctl st-flash stm32flash stm8flash sunxi-fel "
        " syslinux sysupgrade teensy_loader_cli u-boot-update ubidetach ubiformat ubirmvol ubirsvol "
        " ubiupdatevol update-extlinux update-grub update-initramfs uuu zipl "
    ),
    "catalog.system.hardware": (
        " SeaChest_Erase SeaChest_Format amd-smi arcconf blkpr blkzone bmc-config bmc-device cxl daxctl "
        " ddpt firstboot hdparm hpacucli hponcfg hpssacli idracadm ilorest ipmctl ipmi-chassis ipmi-config "
        " ipmi-power ipmi-sel ipmicfg ipmipower ipmitool iscsiadm jffs2reset megacli mkltfs mlxconfig "
        " mlxfwreset mmc mpathpersist mstconfig mt mt-st mtx mvcli ndctl nvidia-smi nvme nvmetcli nwipe "
        " omconfig openSeaChest_Erase openSeaChest_Format perccli powerman racadm redfishtool "
        " rescan-scsi-bus.sh rocm-smi sas2ircu sas3ircu sdparm sedutil-cli sg_dd sg_format sg_persist "
        " sg_reassign sg_reset sg_sanitize sg_start sg_unmap sg_write_buffer sg_write_long sg_write_same "
        " sg_write_x sgm_dd sgp_dd smartctl ssacli storcli targetcli targetctl tgt-admin tgtadm tpm2 "
        " tpm2_changeauth tpm2_changeeps tpm2_changepps tpm2_evictcontrol tpm2_nvundefine tpm2_nvwrite "
        " tw_cli unltfs usbip virt-format virt-sysprep "
    ),
    "catalog.system.information": (
        " apropos bc cal df dig dir du file findmnt free getconf getent groups host htop info iostat last "
        " ldd locale locate lsb_release lsblk lscpu lsmod lspci lsusb nslookup ping ping6 printenv pstree "
        " stat stty sw_vers top tput traceroute tree tty uptime vmstat w whereis who whois yes "
    ),
    "catalog.system.init_systems": (
        " chkconfig circusctl deb-systemd-helper deb-systemd-invoke dinitctl forever importctl initctl "
        " insserv invoke-rc.d loginctl machinectl monit needrestart openrc openrc-shutdown pm2 portablectl "
        " rc-service rc-update runsvchdir s6-rc s6-svc s6-svscanctl service start-stop-daemon "
        " supervisorctl sv svc synoservice systemctl systemd-confext systemd-sysext sysv-rc-conf "
        " update-rc.d "
    ),
    "catalog.system.macos": (
        " DevToolsSecurity airport asr atsutil bless bputil createinstallmedia csrutil defaults diskutil "
        " drutil dscl dsconfigad dsconfigldap dseditgroup dsenableroot dsimport fdesetup firmwarepasswd "
        " gpt hdiutil kextcache kextload kextunload kickstart kmutil launchctl log mdfind mdls mdutil "
        " networksetup nfsd nvram pkgutil pmset profiles pwpolicy scselect scutil sfltool sharing "
        " socketfilterfw softwareupdate spctl startosinstall sysadminctl systemextensionsctl systemsetup "
        " tccutil tmutil wifi-password "
    ),
    "catalog.system.other_unixes": (
        " alt_disk_copy alt_rootvg_op bastille beadm bectl bhyvectl bioctl boot0cfg bootadm bootlist "
        " bosboot bsdlabel camcontrol cfgadm chdev chfs chgroup chhwres chitab chlv chpass chps chpv chsec "
        " chsyscfg chsysstate chuser chvg coreadm crfs disklabel dladm dnctl dumpadm eeprom emgr errclear "
        " etcupdate exportvg extendvg ezjail-admin flowadm fmadm fmthard freebsd-update fw_update gbde "
        " gconcat geli geom gjournal glabel gmirror gmultipath gpart graid graid3 growfs gstripe gvinum "
        " hammer2 hastop inetadm installboot installgrub installp iocage ioo ipadm ipf ipfw ipnat jail "
        " kenv kldload kldunload ldm luactivate ludelete mdconfig metaclear metadb metadetach metainit "
        " metareplace migratepv mklv mktcpip mkuser mkvg modload modunload nextboot nfso npfctl "
        " nvmecontrol odmchange odmdelete patchrm portmaster poudriere projdel psradm pw pwd_mkdb pwdadm "
        " rcctl reducevg rem_drv rmdev rmfs rmgroup rmitab rmlv rmlvcopy rmps rmssys rmsyscfg rmuser "
        " rmvdev rmwpar roleadd roledel rolemod routeadm schedo stopsrc stopwpar svcadm svccfg swap "
        " swapctl syspatch sysrc tunefs uadmin unmirrorvg unshareall varyoffvg vmo vnconfig vxassist vxdg "
        " vxdisk vxdisksetup vxdiskunsetup vxedit vxplex vxvol zoneadm zonecfg "
    ),
    "catalog.system.phones": (
        " adb am dumpsys fastboot gammu gphoto2 heimdall idevicebackup idevicediagnostics "
        " ideviceenterrecovery ideviceinstaller idevicepair idevicerestore idevicesetlocation input "
        " ios-deploy kdeconnect-cli mtp-delfile mtp-format termux-sms-send termux-telephony-call twrp wm "
    ),
    "catalog.system.process_wrappers": (
        " aa-exec annotate-output bear bwrap catatonit ccache cgdb cgexec chokidar choom chpst "
        " compute-sanitizer cpulimit cronic daemon daemonize dbus-launch distcc dtruss dumb-init entr "
        " envdir envuidgid fakechroot faketime flatpak-spawn fzf gamemoderun gdb gnome-session-inhibit "
        " gosu heaptrack host-spawn hwatch hyperfine i386 ifne intercept-build kde-inhibit "
        " keep-one-running ktrace landrun lckdo linux32 linux64 lldb logsave mangohud minijail0 mispipe "
        " mpiexec mpirun mprocs multitail multitime newgrp nix-shell nocache nq nsjail nsys nvprof optirun "
        " pasuspender pee perf prime-run primusrun proot proxychains-ng pueue pw-jack py-spy qemu-aarch64 "
        " qemu-arm qemu-riscv64 qemu-x86_64 reflex retry rlwrap rootlesskit rr run-one "
        " run-one-until-success run-this-one runcon rust-gdb rust-lldb samply sandbox-exec scan-build "
        " sccache schroot setlock setuidgid sg sk softlimit steam-run su-exec systemd-cat systemd-inhibit "
        " taskpolicy timelimit tini torify trace-cmd trickle tsocks tsp uftrace vglrun viddy watchexec "
        " watchmedo winpty zrun "
    ),
    "catalog.system.settings": (
        " abrt abrt-cli accton acpiconf aide alternatives anacron apcupsd arch-chroot archlinux-java "
        " artix-chroot at atrm auditctl augenrules batch bpftool busctl cancel canonical-livepatch cgclear "
        " cgdelete cgset chcpu chmem chronyc chronyd chroot cinnamon-session-quit cpuctl cpufreq-set "
        " cpupower crontab ctrlaltdel cupsaccept cupsctl cupsdisable cupsenable cupsreject dbus-send dconf "
        " dkms dmesg domainname driverctl eselect etckeeper fasthalt fcrontab fips-mode-setup gdbus "
        " gdm-restart gdm-safe-restart gdm-stop gnome-session-quit gsettings halt hostname hostnamectl "
        " htpdate hugeadm hwclock incrontab init insmod ipcrm jexec journalctl kdump-config kdumpctl kexec "
        " keyctl kpatch localectl logrotate lpadmin lpc lpmove lprm manjaro-chroot mknod modprobe "
        " newsyslog nisdomainname nsenter ntpd ntpdate nvpmodel pivot_root pm-hibernate pm-suspend "
        " pm-suspend-hybrid poweroff prime-select qdbus raspi-config rdate reboot rmmod rtcwake runit-init "
        " s2disk s2ram savelog setpci shutdown sntp switch_root sys-unconfig sysctl systemd-firstboot "
        " systemd-machine-id-setup systemd-sysusers systemd-tmpfiles telinit timedatectl tlp trust "
        " tuned-adm uci udevadm update-alternatives update-ca-certificates update-ca-trust "
        " update-crypto-policies update-java-alternatives update-locale upscmd upsdrvctl upsmon upsrw "
        " vnstat wrmsr xfce4-session-logout ypdomainname zlogin zzz "
    ),
    "catalog.system.shell_helpers": (
        " antibody antidote antigen apm bash-it code code-insiders codium cursor dircolors doom fasd "
        " fisher lesspipe mcfly navi oh-my-posh omf omz ppm register-python-argcomplete sheldon starship "
        " subl wd windsurf zgenom zimfw zinit zoxide zplug zshz "
    ),
    "catalog.system.terminals": (
        " abduco alacritty asciinema byobu dtach foot footclient ghostty gnome-terminal gotty kgx kitten "
        " kitty konsole lxterminal mate-terminal ptyxis qterminal rxvt screen terminator terminology tilix "
        " tmate tmux ttyd urxvt uxterm wezterm x-terminal-emulator xdg-terminal-exec xfce4-terminal xterm "
    ),
    "catalog.system.users": (
        " aa-audit aa-autodep aa-cleanprof aa-complain aa-disable aa-enforce aa-genprof aa-logprof "
        " aa-mergeprof aa-remove-unknown aa-teardown adcli addgroup adduser apparmor_parser authconfig "
        " authselect chage chcat chcon chfn chgpasswd chntpw chpasswd chsh convertquota delgroup deluser "
        " edquota faillock faillog fapolicyd-cli fixfiles fprintd-delete gpasswd groupadd groupdel "
        " groupmems groupmod grpck grpconv grpunconv homectl lastlog lchage lgroupadd lgroupdel lgroupmod "
        " load_policy lpasswd luseradd luserdel lusermod newusers pam-auth-update pam_tally2 passwd "
        " pdbedit pwck pwconv pwunconv quotacheck quotaoff quotaon quotatool realm restorecon semanage "
        " semodule setcap setenforce setfiles setquota setsebool smbcontrol smbpasswd sssctl togglesebool "
        " unshadow usbguard useradd userdel usermod vigr vipw visudo wbinfo yppasswd "
    ),
    "catalog.system.volumes": (
        " bcachefs btrfs casadm clevis cryptsetup cryptsetup-reencrypt dmraid dmsetup "
        " ecryptfs-migrate-home ecryptfs-setup-private ecryptfs-setup-swap ecryptfs-unwrap-passphrase "
        " fscrypt integritysetup lvchange lvconvert lvcreate lvextend lvm lvm_import_vdo lvmdevices "
        " lvreduce lvremove lvrename lvresize mdadm multipath multipathd pvchange pvck pvcreate pvmove "
        " pvremove pvresize snapraid stratis systemd-cryptenroll systemd-cryptsetup tomb truecrypt vdo "
        " veracrypt veritysetup vgcfgrestore vgchange vgck vgcreate vgexport vgextend vgimport "
        " vgimportclone vgmerge vgreduce vgremove vgrename vgsplit zfs zfs-auto-snapshot "
        " zfs-prune-snapshots zinject zpool "
    ),
    "catalog.system.windows": (
        " appcmd auditpol bcdboot bcdedit bitsadmin bootrec bootsect cacls chkdsk cipher cmd cmdkey copy "
        " copy-item dcgpofix dcpromo del devcon diskpart diskshadow dism dnscmd dsacls dsadd dsmod dsmove "
        " dsregcmd dsrm erase esentutl fltmc forfiles format format.com fsutil gpupdate gsudo icacls iex "
        " iisreset ipconfig irm iwr logoff manage-bde mbr2gpt mountvol move move-item mpcmdrun msiexec net "
        " netcfg netdom netsh nltest nssm ntdsutil pnputil powercfg pskill psshutdown pssuspend rd "
        " reagentc reg regedit regsvr32 ren rename-item repadmin robocopy runas rwinsta sc schtasks "
        " sdelete secedit setspn setx slmgr slmgr.vbs sysprep systemreset takeown tsdiscon tskill tzutil "
        " vaultcmd vssadmin w32tm wbadmin wevtutil wmic wsl wusa xcopy "
    ),
    "catalog.system.windows_cmdlets": (
        " add-adgroupmember add-computer add-localgroupmember add-mppreference block-smbshareaccess "
        " clear-dnsclientcache clear-history disable-psbreakpoint dismount-database dismount-vhd "
        " enable-bitlocker enable-localuser enable-netfirewallrule enable-psremoting grant-smbshareaccess "
        " lock-bitlocker move-adobject new-adcomputer new-adgroup new-adorganizationalunit new-aduser "
        " new-gplink new-itemproperty new-localgroup new-localuser new-netfirewallrule new-netipaddress "
        " new-netroute new-partition new-service register-scheduledtask remove-alias remove-psbreakpoint "
        " remove-psdrive remove-pssession rename-adobject rename-computer rename-localuser "
        " rename-netadapter repair-volume resize-partition resize-vhd resize-virtualdisk "
        " restart-netadapter restart-vm restart-webapppool set-acl set-adaccountexpiration "
        " set-adaccountpassword set-adcomputer set-addefaultdomainpasswordpolicy set-adgroup set-adobject "
        " set-adorganizationalunit set-aduser set-date set-disk set-dnsclientserveraddress "
        " set-executionpolicy set-gplink set-gpregistryvalue set-itemproperty set-localgroup set-localuser "
        " set-netadapter set-netconnectionprofile set-netfirewallrule set-netipaddress set-netipinterface "
        " set-netroute set-partition set-scheduledtask set-smbserverconfiguration set-smbshare "
        " set-timezone set-volume stop-cluster stop-clustergroup stop-clusternode stop-iissite stop-job "
        " stop-process stop-scheduledtask stop-vm stop-webapppool stop-website suspend-service "
        " unregister-event "
    ),
    "catalog.version_control.centralized": (
        " accurev cleartool cm cvs p4 p4d rcs sccs svn svnadmin svndumpfilter svnlook svnmucc svnrdump "
        " svnsync svnversion tfpt "
    ),
    "catalog.version_control.distributed": (" brz bzr chg darcs dvc fossil got hg jj mtn pijul sl "),
    "catalog.version_control.forges": (
        " fj forgejo gcli gh gitea github-label-sync gitlab glab hub hut lab tea "
    ),
    "catalog.version_control.git_extensions": (
        " git-absorb git-annex git-blame-someone-else git-branchless git-bug git-bulk git-clear "
        " git-clear-soft git-cliff git-cvsexportcommit git-delete-branch git-delete-merged-branches "
        " git-delete-tag git-dmb git-fame git-flow git-force-clone git-forget-blob git-fresh-branch "
        " git-ftp git-gone git-hf git-imerge git-lfs git-machete git-magic git-obliterate git-quick-stats "
        " git-reauthor git-release git-rename-branch git-rename-tag git-reset-file git-revise git-scp "
        " git-sizer git-stack git-subrepo git-sweep git-sync git-tfs git-trim git-undo scalar "
    ),
    "catalog.version_control.patch_stacks": (
        " arc av b4 but gclient gerrit gh-stack ghstack git-cl git-ps git-spice git-spr git-town git-xargs "
        " gita gt guilt gwq mr multi-gitter quilt rbt repo revup spr stack-pr stg turbolift wt wtp "
    ),
    "handlers.coreutils.archives": (
        " 7z 7za 7zr 7zz ar arj atool aunpack brotli bsdtar bunzip2 bzip2 bzip3 cabextract compress cpio "
        " gtar gunzip gzip lbzip2 lrunzip lrzip lunzip lz4 lzip lzma lzop ouch p7zip patool pax pbzip2 "
        " pigz pixz plzip pzstd rar tar unar uncompress unlz4 unlzma unpigz unrar unsquashfs unxz unzip "
        " unzstd xz zip zstd "
    ),
    "handlers.coreutils.builtins": (
        " . : [ alias arch basename bg break cd clear compgen complete continue date declare dirname dirs "
        " disown echo eval exit export expr false fg gdate getopts hash help history id jobs let local "
        " logout ls man mapfile mktemp nproc popd printf pushd pwd read readarray readlink readonly "
        " realpath return seq set shift shopt sleep source sync test times trap true type typeset ulimit "
        " umask unalias uname unset uuidgen wait which whoami "
    ),
    "handlers.coreutils.files": (
        " chattr chflags chgrp chmod chown cp csplit dc3dd dcfldd dd del-cli ditto fallocate file-rename "
        " gcp gdd ginstall gln gmv gpatch grm grmdir gshred gtruncate gunlink install link ln mkdir mkfifo "
        " mkfile mv patch perl-rename prename rename rename.ul rimraf rm rmdir rmtrash safe-rm setfacl "
        " shred split srm touch trash-put truncate unlink wipe xcp "
    ),
    "handlers.coreutils.find": (" bfs fd fdfind find gfind "),
    "handlers.coreutils.processes": (
        " fkill fuser kill kill-port killall killall5 killport killproc lsof netstat pgrep pidof pkill ps "
        " renice skill slay ss taskkill tcpdrop tcpkill xkill "
    ),
    "handlers.coreutils.text": (
        " ack ag b2sum base32 base64 basenc bat batcat bzcat bzgrep cat cksum cmp column comm cut diff "
        " diff3 dos2unix egrep envsubst expand fgrep fmt fold gcat ggrep ghead glow gojq grep gron gsed "
        " gshuf gsort gtail gtee hd head hexdump hexyl iconv jaq jless join jq less lz4cat lzcat mac2unix "
        " md5 md5sum mdcat more most nl nm objdump od paste pcre2grep pcregrep pr pv pygmentize readelf "
        " rev rg rga sdiff sed sha1sum sha224sum sha256sum sha512sum shasum shuf sort sponge strings tac "
        " tail tee tomlq tr ugrep unexpand uniq unix2dos unix2mac wc xq xxd xzcat xzgrep yq zcat zgrep "
        " zless zmore zstdcat zstdgrep "
    ),
    "handlers.docker": (
        " balena-engine buildah buildctl crictl ctr docker docker-buildx docker-compose docker-gc docuum "
        " finch nerdctl nerdctl.lima podman podman-compose podman-remote rkt "
    ),
    "handlers.gatepost_cli": (" gatepost "),
    "handlers.git": (" bfg git git-filter-branch git-filter-repo "),
    "handlers.http.clients": (" aria2c axel curl curlie http https wget wget2 xh xhs "),
    "handlers.interpreters": (
        " R Rscript apply_patch applypatch awk bun deno gawk ipython java jruby lua luajit mawk nawk node "
        " nodejs osascript perl php powershell pwsh py pypy python pythonw ruby ts-node ts-node-esm tsx "
        " vite-node "
    ),
    "handlers.shells": (
        " ash bash csh dash elvish fish hush ion ksh lksh loksh mksh murex nu oksh osh pdksh posh rbash sh "
        " tcsh xonsh yash ysh zsh "
    ),
    "handlers.sql_clients": (
        " athenacli beeline bteq cassandra-stress cbq clickhouse clickhouse-client clickhouse-local "
        " cockroach cqlsh crash createdb createuser dbaccess dropdb droplang dropuser duckdb hdbsql hive "
        " impala-shell initdb ksql kuzu litecli mariadb mariadb-admin mariadb-dump mariadb-import mclient "
        " memsql memtier_benchmark mssql-cli mycli mysql mysqladmin mysqlcheck mysqldump mysqlimport "
        " mysqlpump mysqlsh mysqlshow nzsql obclient odpscmd osql pg_archivecleanup pg_config pg_ctl "
        " pg_ctlcluster pg_dropcluster pg_dump pg_dumpall pg_isready pg_resetwal pg_resetxlog pg_restore "
        " pg_rewind pgbench pgcli presto psql redis-benchmark reindexdb rqlite singlestore snow snowsql "
        " spark-sql sqlcipher sqlcl sqlcmd sqlite sqlite-utils sqlite3 sqlline sqlline.py sqlplus sqsh "
        " taos trino usql vacuumdb vacuumlo vsql ycqlsh ycsb ysqlsh "
    ),
    "handlers.ssh": (
        " autossh cadaver clush croc cssh dbclient dsh ffsend ftp gist gist-paste impacket-psexec "
        " impacket-wmiexec lftp magic-wormhole mosh ncftp ncftpget ncftpput openrsync parallel-nuke "
        " parallel-rsync parallel-scp parallel-ssh pastebinit pdcp pdsh pnuke prsync pscp pscp.pssh "
        " psexec.py psftp pssh qrcp rcp rlogin rsh rsync scp sftp smbclient smbexec.py ssh ssh-add "
        " ssh-copy-id ssh-import-id ssh-keygen sshpass tftp tnftp tssh wgetpaste winexe wmiexec.py "
        " wormhole wormhole-william "
    ),
    "handlers.wrappers": (
        " builtin busybox caffeinate catchsegv chronic chrt command coreutils dbus-run-session doas dzdo "
        " eatmydata env exec expect fakeroot firejail flock genv gksu gksudo gnice gstdbuf gtime gtimeout "
        " gxargs ionice kdesu kdesudo ksu ltrace nice noglob nohup numactl parallel pbrun pfexec pkexec "
        " prlimit proxychains run0 runuser script setarch setpriv setsid stdbuf strace su sudo sudo-rs "
        " sudoedit systemd-run taskset time timeout torsocks toybox unbuffer unshare valgrind watch xargs "
        " xvfb-run "
    ),
}
