"""Keeps an S3 bucket for each Bucket, and a Secret with a key that opens only that bucket."""

import json
from collections.abc import Iterator
from contextlib import suppress

import boto3

import homeostat as hs
from homeostat.kinds import SECRET


class Bucket(hs.Custom[hs.Json, None], api_version="storage.example.com/v1"): ...


def desire(bucket: Bucket, pass_: hs.Pass) -> Iterator[hs.Child]:
    secret = hs.GeneratedSecret(pass_, bucket.metadata.name)
    if secret.fill(pass_.result(create_key)):
        yield secret.child()


def reconcile(bucket: Bucket, diff: hs.Diff, pass_: hs.Pass) -> hs.Plan:
    name = f"{bucket.metadata.namespace}.{bucket.metadata.name}"
    if pass_.phase != hs.Phase.ACTIVE:
        return hs.Plan([hs.Act(remove_bucket, name), hs.Act(remove_user, name)], finished=True)
    buckets = boto3.client("s3", **pass_.config()["boto3"]).list_buckets(Prefix=name)["Buckets"]
    exists = any(it["Name"] == name for it in buckets)
    if exists and diff.child(SECRET, bucket.metadata.name):
        return diff.converge().with_condition(diff.ready())
    step = hs.Act(create_key, name) if exists else hs.Act(create_bucket, name, repeat=True)
    return diff.converge().with_step(step).with_condition(hs.Condition("Ready", False, "Creating"))


def create_bucket(name: str, action: hs.Action) -> None:
    boto3.client("s3", **action.config()["boto3"]).create_bucket(Bucket=name)


def create_key(name: str, action: hs.Action) -> dict[str, str]:
    remove_user(name, action)  # IAM takes no idempotency key, so undo what an earlier try has left.
    iam = boto3.client("iam", **action.config()["boto3"])
    iam.create_user(UserName=name)
    allow = {"Effect": "Allow", "Action": "s3:*", "Resource": [f"arn:aws:s3:::{name}", f"arn:aws:s3:::{name}/*"]}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [allow]})
    iam.put_user_policy(UserName=name, PolicyName="bucket", PolicyDocument=policy)
    key = iam.create_access_key(UserName=name)["AccessKey"]
    return {"AWS_ACCESS_KEY_ID": key["AccessKeyId"], "AWS_SECRET_ACCESS_KEY": key["SecretAccessKey"]}


def remove_bucket(name: str, action: hs.Action) -> None:
    s3 = boto3.client("s3", **action.config()["boto3"])
    with suppress(s3.exceptions.NoSuchBucket):
        s3.delete_bucket(Bucket=name)  # S3 refuses while it holds objects, and the Bucket waits.


def remove_user(name: str, action: hs.Action) -> None:
    iam = boto3.client("iam", **action.config()["boto3"])
    with suppress(iam.exceptions.NoSuchEntityException):
        for key in iam.list_access_keys(UserName=name)["AccessKeyMetadata"]:
            iam.delete_access_key(UserName=name, AccessKeyId=key["AccessKeyId"])
        for policy in iam.list_user_policies(UserName=name)["PolicyNames"]:
            iam.delete_user_policy(UserName=name, PolicyName=policy)
        iam.delete_user(UserName=name)


def plugin(config: hs.Json) -> hs.Plugin:
    def aws(*methods: str) -> list[hs.Endpoint]:
        login = hs.Credentials.aws("aws")
        return [hs.Endpoint(config["protocol"], config["to"], methods=methods, secrets=["aws"], credentials=login)]

    controller = hs.Controller("bucket", Bucket, desire, reconcile=reconcile, owns=[SECRET], finalize=True)
    return hs.Plugin(
        "bucket", "1.0.0", crds=[hs.Crd(Bucket)], controllers=[controller], probes=aws("GET"),
        calls=aws("POST", "PUT", "DELETE"), actions=[create_bucket, create_key, remove_bucket, remove_user],
    )  # fmt: skip


for service in ("s3", "iam"):  # Reads their models once, at the build, and not in each pass.
    boto3.client(service, "us-east-1")
