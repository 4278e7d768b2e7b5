"""The conformance plugin's part on the outside world, with the standard library's clients."""

import socket
import ssl
import urllib.error
import urllib.request
from collections.abc import Iterator

import homeostat as hs
from homeostat.kinds import CONFIG_MAP, SECRET

ERRANDS = hs.Metric("errands", "gauge", "Errands by case.", {"case": ["get", "post", "talk", "order"]})


def plugin(version: str, port: int) -> hs.Plugin:
    return hs.Plugin(
        "conformance",
        version,
        controllers=[
            hs.Controller("errand", CONFIG_MAP, desire, reconcile=reconcile, owns=[SECRET], selector="errand")
        ],
        probes=[
            hs.Endpoint("http", ["127.0.0.1"], methods=["GET"]),
            hs.Endpoint("tcp", ["127.0.0.1"], ports=[port], secrets=["ca"], tls=hs.Tls(ca="ca")),
        ],
        calls=[
            hs.Endpoint(
                "http", ["127.0.0.1"], methods=["POST"], secrets=["token"], credentials=hs.Credentials.bearer("token")
            )
        ],
        actions=[order],
        metrics=[ERRANDS],
    )


def send(url: str, body: bytes | None, headers: dict[str, str]) -> tuple[int, str, str]:
    try:
        response = urllib.request.urlopen(urllib.request.Request(url, body, headers))
    except urllib.error.HTTPError as answer:
        response = answer
    return response.status, response.headers["x-answer"], response.read().decode()


def talk(port: int) -> str:
    with socket.create_connection(("127.0.0.1", port)) as plain:
        plain.sendall(b"STARTTLS\n")
        first = plain.makefile().readline()
        secure = ssl.create_default_context().wrap_socket(plain, server_hostname="db.test")
        secure.sendall(b"ping\n")
        return f"{first.strip()} {secure.makefile().readline().strip()}"


def report(data: hs.Json, pass_: hs.Pass) -> str | None:
    try:
        match data["case"]:
            case "order":
                return (pass_.result(order) or {}).get("key")
            case "talk":
                return talk(pass_.config()["outside"]["tcpPort"])
        return " ".join(map(str, send(data["url"], b"one" if data["case"] == "post" else None, {"x-trial": "1"})))
    except OSError as error:
        return f"error: {error}"


def desire(parent: hs.Json, pass_: hs.Pass) -> Iterator[hs.Child]:
    secret, said = hs.GeneratedSecret(pass_, pass_.parent.name), report(parent["data"], pass_)
    if secret.fill({"report": said} if said else None):
        yield secret.child()


def reconcile(parent: hs.Json, diff: hs.Diff, pass_: hs.Pass) -> hs.Plan:
    plan = diff.converge().with_metric(ERRANDS, 1, case=parent["data"]["case"])
    return plan if diff else plan.with_step(hs.Act(order, {"url": parent["data"]["url"]}))


def order(input: hs.Json, action: hs.Action) -> dict[str, str]:
    status, _, body = send(input["url"], b"one", {"idempotency-key": action.key})
    if status != 200:
        raise hs.Failure("Refused", f"the service answered {status}")
    return {"key": body}
