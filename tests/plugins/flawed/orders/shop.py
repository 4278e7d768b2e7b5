"""A shop that makes an order for each POST, unless it has seen the idempotency key."""

import json
import os
import secrets
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

SCRATCH = Path(os.environ["SCRATCH"])
TOKEN = secrets.token_hex()

orders: dict[str, tuple[str, str]] = {}
ids_by_key: dict[str, str] = {}
paid: set[str] = set()


def publish() -> None:
    lines = ["catalogue", *(f"payment {name}" for name in paid)]
    lines += [f"order {name} of size {size}" for name, size in orders.values()]
    (SCRATCH / "next").write_text("\n".join(lines))
    (SCRATCH / "next").replace(SCRATCH / "list")


def handle(method: str, path: list[str], key: str) -> object:
    match [method, *path]:
        case ["GET", "orders", name]:
            return [size for other, size in orders.values() if other == name]
        case ["POST", "orders", name, size]:
            if key not in ids_by_key:
                ids_by_key[key] = secrets.token_hex()
                orders[ids_by_key[key]] = (name, size)
            return {"id": ids_by_key[key]}
        case ["PUT", "orders", name, size]:
            orders.update({id: (name, size) for id, order in orders.items() if order[0] == name})
        case ["PUT", "payments", name]:
            paid.add(name)
        case ["DELETE", "orders", wanted]:
            for id, (name, _) in list(orders.items()):
                if wanted in (id, name):
                    del orders[id]
                    paid.discard(name)
    return None


class Handler(BaseHTTPRequestHandler):
    def answer(self) -> None:
        if self.headers["authorization"] != f"Bearer {TOKEN}":
            self.send_error(401)
            return
        key = self.headers.get("idempotency-key", secrets.token_hex())
        body = json.dumps(handle(self.command, self.path.split("/")[1:], key)).encode()
        publish()
        self.send_response(200)
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_DELETE = answer


server = HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler)
secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "shop"}}
(SCRATCH / "objects.yaml").write_text(json.dumps(secret | {"stringData": {"token": TOKEN}}))
publish()
server.serve_forever()
