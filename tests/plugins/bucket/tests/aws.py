"""`start` runs moto, which checks every signature. `list` prints its buckets and keys."""

import json
import os
import sys
import threading
from pathlib import Path

import boto3

PORT, OBJECTS = os.environ["PORT"], Path(os.environ["SCRATCH"], "objects.yaml")
AT = {"region_name": "us-east-1", "endpoint_url": f"http://127.0.0.1:{PORT}"}


def start() -> None:
    # The three requests that make the administrator.
    os.environ["INITIAL_NO_AUTH_ACTION_COUNT"] = "3"
    from moto.server import ThreadedMotoServer

    ThreadedMotoServer("127.0.0.1", int(PORT)).start()
    iam = boto3.client("iam", aws_access_key_id="none", aws_secret_access_key="none", **AT)
    iam.create_user(UserName="admin")
    policy = {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Action": "*", "Resource": "*"}]}
    iam.put_user_policy(UserName="admin", PolicyName="all", PolicyDocument=json.dumps(policy))
    key = iam.create_access_key(UserName="admin")["AccessKey"]
    data = {"AWS_ACCESS_KEY_ID": key["AccessKeyId"], "AWS_SECRET_ACCESS_KEY": key["SecretAccessKey"]}
    OBJECTS.write_text(
        json.dumps({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "aws"}, "stringData": data})
    )
    threading.Event().wait()


def show(with_ids: bool) -> None:
    keys = {name.lower(): value for name, value in json.loads(OBJECTS.read_text())["stringData"].items()}
    s3, iam = (boto3.client(service, **keys, **AT) for service in ("s3", "iam"))
    for bucket in s3.list_buckets()["Buckets"]:
        print("bucket", bucket["Name"])
    for user in sorted({user["UserName"] for user in iam.list_users()["Users"]} - {"admin"}):
        print("user", user)
        for key in iam.list_access_keys(UserName=user)["AccessKeyMetadata"]:
            print("key", user, *[key["AccessKeyId"]] * with_ids)


if sys.argv[1] == "start":
    start()
else:
    show(with_ids="--ids" in sys.argv)
