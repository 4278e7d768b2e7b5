"""What needs no server. The repository's tests/slow/postgres.rs runs the plugin against a real one."""

import base64

import pytest
from statements import quoted

from homeostat import Failure, Phase
from homeostat.kinds import SECRET
from homeostat.testing import Harness
from plugin import plugin


def harness_of(**spec):
    parent = {"metadata": {"name": "shop"}, "spec": {"database": "a/b", "role": "c@d", **spec}}
    return Harness(plugin, parent, config={"host": "db.test", "secret": "admin"})


def test_the_password_is_in_the_secret_before_the_server_is_asked_anything():
    harness = harness_of()
    with pytest.raises(Failure, match="NoLogin"):
        harness.run()
    harness.insert(SECRET("admin", stringData={"username": "admin", "password": "secret"}))
    harness.run()
    data = {key: base64.b64decode(it).decode() for key, it in harness.object(SECRET, "shop-postgres")["data"].items()}
    assert data["uri"] == f"postgresql://c%40d:{data['password']}@db.test:5432/a%2Fb?sslmode=require"
    assert set(data) == {"host", "port", "database", "username", "password", "passwordVersion", "uri", "ca.crt"}


def test_by_default_a_deletion_needs_neither_the_server_nor_its_login():
    harness = harness_of()
    harness.phase = Phase.DELETING
    plan = harness.run()
    assert (plan.steps, plan.finished) == ([], True)


def test_a_name_that_the_server_would_shorten_is_refused():
    assert quoted('a"b') == '"a""b"'
    with pytest.raises(Failure, match="63 bytes"):
        quoted("é" * 32)
