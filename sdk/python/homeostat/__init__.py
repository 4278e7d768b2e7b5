"""Write a Kubernetes operator as a homeostat plugin.

A plugin says which children each parent should have. The host watches, diffs, writes and cleans up.
A project's module `plugin` names its `Plugin`, or a function from the config to one, `plugin`.
"""

from . import kinds
from ._access import Changes, Endpoint, Owns, Reads
from ._action import Action
from ._child import Child, Update
from ._condition import Condition
from ._crd import Column, Crd, Scale, Version
from ._custom import Custom, Metadata
from ._diff import Change, Diff, Drift, State
from ._failure import Failure, HostError
from ._generated import GeneratedSecret
from ._json import Json
from ._kind import Kind, ObjectRef
from ._metric import Metric
from ._pass import Pass, Phase
from ._plan import Act, Adopt, Apply, Call, Delete, Emit, Evict, ExtensionStep, Patch, Plan, Release, Step
from ._plugin import Controller, Plugin
from ._readiness import Readiness
from ._request import Credentials, Exec, ExtensionRequest, Http, Outcome, Reply, Request, ServiceAccount, Tcp, Tls
from ._schedule import Schedule
from ._selector import LabelRequirement, LabelSelector
from ._shape import Schema
from ._webhook import Admission, Verdict, Webhook

__all__ = [
    "Act",
    "Action",
    "Admission",
    "Adopt",
    "Apply",
    "Call",
    "Change",
    "Changes",
    "Child",
    "Column",
    "Condition",
    "Controller",
    "Crd",
    "Credentials",
    "Custom",
    "Delete",
    "Diff",
    "Drift",
    "Emit",
    "Endpoint",
    "Evict",
    "Exec",
    "ExtensionRequest",
    "ExtensionStep",
    "Failure",
    "GeneratedSecret",
    "HostError",
    "Http",
    "Json",
    "Kind",
    "LabelRequirement",
    "LabelSelector",
    "Metadata",
    "Metric",
    "ObjectRef",
    "Outcome",
    "Owns",
    "Pass",
    "Patch",
    "Phase",
    "Plan",
    "Plugin",
    "Readiness",
    "Reads",
    "Release",
    "Reply",
    "Request",
    "Scale",
    "Schedule",
    "Schema",
    "ServiceAccount",
    "State",
    "Step",
    "Tcp",
    "Tls",
    "Update",
    "Verdict",
    "Version",
    "Webhook",
    "kinds",
]
