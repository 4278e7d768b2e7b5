"""The plugin under `webhooks: true`."""

from dataclasses import dataclass

import homeostat as hs
from homeostat.kinds import CONFIG_MAP


@dataclass
class Container:
    name: str
    image: str


@dataclass
class PodSpec:
    containers: list[Container]


@dataclass
class CoarseSpec:
    metres: int
    note: str | None = None


@dataclass
class FineSpec:
    millimetres: int
    note: str | None = None


class Pod(hs.Custom[PodSpec, None], api_version="v1"):
    pass


class Coarse(hs.Custom[CoarseSpec, None], api_version="conformance.homeostat.dev/v1", kind="Gauge"):
    pass


class Fine(hs.Custom[FineSpec, None], api_version="conformance.homeostat.dev/v2", kind="Gauge"):
    pass


def plugin(greeting: str) -> hs.Plugin:
    return hs.Plugin(
        "conformance",
        greeting,
        crds=[hs.Crd(Fine, versions=[hs.Version(Coarse, to_stored=refine, from_stored=coarsen, deprecated="use v2")])],
        reads=[CONFIG_MAP],
        webhooks=[
            hs.Webhook(
                "inject",
                Pod,
                mutate=inject,
                operations=["CREATE"],
                selector="conformance",
                failure_policy="Ignore",
                reinvoke=True,
            ),
            hs.Webhook(
                "judge", Fine, validate=judge, operations=["CREATE", "UPDATE", "DELETE"], namespace_selector="!unjudged"
            ),
        ],
    )


def inject(pod: Pod, admission: hs.Admission[Pod], pass_: hs.Pass) -> hs.Verdict:
    settings = pass_.get(CONFIG_MAP, "sidecar")
    if settings is None:
        return hs.Verdict.deny("no sidecar")
    for container in pod.spec.containers:
        container.image = settings["data"]["image"]
    if all(container.name != "sidecar" for container in pod.spec.containers):
        pod.spec.containers.insert(0, Container("sidecar", settings["data"]["image"]))
    return hs.Verdict.admit(f"injected for {admission.user}")


def judge(gauge: Fine, admission: hs.Admission[Fine], _: hs.Pass) -> hs.Verdict:
    if gauge.spec.note == "boom":
        raise RuntimeError("boom in judge")
    if gauge.spec.note == "keep" and admission.operation == "DELETE":
        return hs.Verdict.deny("it is kept")
    if (old := admission.old()) and gauge.spec.millimetres < old.spec.millimetres:
        return hs.Verdict.deny(f"it may not shrink from {old.spec.millimetres}")
    return hs.Verdict.admit("only a dry run") if admission.dry_run else hs.Verdict.admit()


def refine(gauge: Coarse) -> Fine:
    rest = int(gauge.metadata.annotations.pop("rest", 0))
    return Fine.of(gauge.metadata, FineSpec(gauge.spec.metres * 1000 + rest, gauge.spec.note))


def coarsen(gauge: Fine) -> Coarse:
    metres, rest = divmod(gauge.spec.millimetres, 1000)
    if rest:
        gauge.metadata.annotations["rest"] = str(rest)
    return Coarse.of(gauge.metadata, CoarseSpec(metres, gauge.spec.note))
