"""Machine-learning platforms, experiment trackers, and stores for features, data sets and models."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.entries import does
from gatepost.effects.handlers.builders.platforms import over_ssh
from gatepost.effects.handlers.builders.verbs import cli, service, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

PROGRAMS: dict[str, Program] = {
    # Compute and serving
    "ray": mostly_unlisted(
        {
            "up|create-or-update": Kind.DEPLOY,
            "job stop, exec|submit --stop": Kind.REMOTE_CHANGE,
            "exec": over_ssh("-n -p --cluster-name --port-forward --run-env"),
        }
    ),
    "anyscale kfp polyaxon cerebrium firectl replicate runai": service({"config": Kind.RUN}),
    "bentoml": mostly_unlisted({"deployment create|update|apply": Kind.DEPLOY}),
    "dstack": mostly_unlisted({"apply": Kind.DEPLOY, "stop": Kind.REMOTE_CHANGE}),
    "gradient lightning beam seldon": mostly_unlisted({"stop, * stop|unload": Kind.REMOTE_CHANGE}),
    "pyflyte": mostly_unlisted({"register, run --remote": Kind.DEPLOY}),
    "torchserve tensorboard": does(Kind.RUN),
    # Features, experiments and data sets
    "feast tecton": mostly_unlisted({"apply": Kind.DEPLOY}),  # drops the tables of whatever was removed
    "mlflow wandb": cli({"gc": Kind.DESTROY, "sweep": with_flag("--cancel --stop", Kind.REMOTE_CHANGE)}),
    "hf huggingface-cli": service(
        {"upload|upload-large-folder": Kind.PUBLISH, "cache|delete-cache": Kind.RUN}
    ),
    "kaggle": mostly_unlisted(
        {
            "competitions|c submit, datasets|d create|version, models|m ... create": Kind.PUBLISH,
            "kernels|k push, models|m ... update, datasets|d metadata --update": Kind.REMOTE_CHANGE,
            "config": Kind.RUN,
        }
    ),
    "clearml-data": mostly_unlisted({"remove": Kind.RUN}),  # from a version that is not yet final
    "datalad": mostly_unlisted({"push -f|--force": Kind.FORCE_PUSH, "push": Kind.NETWORK_WRITE}),
    "oxen": mostly_unlisted({"branch -D": Kind.LOSE_WORK, "push": Kind.NETWORK_WRITE}),
    "earthengine": service({"set_project|authenticate": Kind.RUN}),
}
