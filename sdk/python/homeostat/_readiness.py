"""Whether an object is at work, judged from its status."""

from dataclasses import dataclass
from typing import Any, Literal

from ._condition import raw_condition
from ._json import Json, dig, items

_UNSEEN = "its controller has not seen the latest spec"


@dataclass(frozen=True)
class Readiness:
    """True only when ready. A `failed` object is unlikely to become so without help."""

    state: Literal["ready", "waiting", "failed"]
    why: str = ""

    def __bool__(self) -> bool:
        return self.state == "ready"

    @staticmethod
    def of(body: Json) -> "Readiness":
        """Judges an object in API form.

        A workload is ready when its rollout is over and its Pods are available, a Pod when it is Ready or has
        succeeded, a Job when Complete, and a LoadBalancer Service when it has an address. Other kinds need a
        current `observedGeneration` and a true `Ready` condition, as far as they have them.
        """
        if dig(body, "metadata", "deletionTimestamp"):
            return waiting("it is being deleted")
        group, kind = body.get("apiVersion", "").rpartition("/")[0], body.get("kind", "")
        spec, status = body.get("spec"), body.get("status")
        generation = _count(body.get("metadata"), "generation")
        if (group == "apps" and kind != "ControllerRevision") or (group, kind) == ("", "ReplicationController"):
            is_seen = _count(status, "observedGeneration") >= max(generation, 1)
            return _workload(kind, spec, status) if is_seen else waiting(_UNSEEN)
        if _count(status, "observedGeneration", generation) < generation:
            return waiting(_UNSEEN)
        match group, kind, dig(status, "phase"):
            case "batch", "Job", _:
                return _unless(status, "Failed", "it has failed") and _needs(status, "Complete")
            case "", "Pod", "Succeeded":
                return READY
            case "", "Pod", "Failed":
                return Readiness("failed", _words(status, "it has failed"))
            case "", "Pod", _:
                return _needs(status, "Ready")
            case "", "Service", _ if dig(spec, "type") == "LoadBalancer":
                has_address = items(status, "loadBalancer", "ingress")
                return READY if has_address else waiting("its load balancer has no address")
            case "", "PersistentVolumeClaim", "Lost":
                return Readiness("failed", "its volume is lost")
            case "apiextensions.k8s.io", "CustomResourceDefinition", _:
                return _needs(status, "Established")
            case "apiregistration.k8s.io", "APIService", _:
                return _needs(status, "Available")
        return _unless(status, "Stalled", "it is Stalled") and _custom(generation, status)


READY = Readiness("ready")


def waiting(why: str) -> Readiness:
    return Readiness("waiting", why)


def _count(holder: Any, key: str, default: int = 0) -> int:
    value = dig(holder, key)
    return value if isinstance(value, int) else default


def _words(holder: Any, otherwise: str) -> str:
    return str(dig(holder, "message") or dig(holder, "reason") or otherwise)


def _needs(status: Any, type: str) -> Readiness:
    condition = raw_condition(status, type)
    return READY if condition.get("status") == "True" else waiting(_words(condition, f"it is not {type}"))


def _unless(status: Any, type: str, otherwise: str) -> Readiness:
    condition = raw_condition(status, type)
    return Readiness("failed", _words(condition, otherwise)) if condition.get("status") == "True" else READY


def _enough(status: Any, key: str, want: int, what: str) -> Readiness:
    have = _count(status, key)
    return READY if have >= want else waiting(f"{have} of {want} Pods are {what}")


def _workload(kind: str, spec: Any, status: Any) -> Readiness:
    replicas = _count(spec, "replicas", 1)
    on_delete = dig(spec, "updateStrategy", "type") == "OnDelete"
    available = _enough(status, "availableReplicas", replicas, "available")
    if kind == "DaemonSet":
        nodes = _count(status, "desiredNumberScheduled")
        updated = _enough(status, "updatedNumberScheduled", 0 if on_delete else nodes, "updated")
        return updated and _enough(status, "numberAvailable", nodes, "available")
    if kind not in ("Deployment", "StatefulSet"):
        return available
    progress, refusal = raw_condition(status, "Progressing"), raw_condition(status, "ReplicaFailure")
    if progress.get("reason") == "ProgressDeadlineExceeded":
        return Readiness("failed", _words(progress, ""))
    # A quota or an admission policy refuses its Pods, which the counts alone would not tell.
    if refusal.get("status") == "True":
        return waiting(_words(refusal, "its Pods cannot be made"))
    held = replicas if on_delete else _count(dig(spec, "updateStrategy", "rollingUpdate"), "partition")
    no_old = waiting("old Pods remain") if _count(status, "replicas") > replicas else READY
    return _enough(status, "updatedReplicas", replicas - held, "updated") and no_old and available


def _custom(generation: int, status: Any) -> Readiness:
    ready = raw_condition(status, "Ready")
    if _count(ready, "observedGeneration", generation) < generation:
        return waiting(_UNSEEN)
    return _needs(status, "Ready") if ready else READY
