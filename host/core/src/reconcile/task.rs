//! A step of a plan once it has been checked: the very requests to send.

use std::fmt;
use std::sync::Arc;

use super::act::Act;
use super::results::Slot;
use crate::model::contract::{Drift, Event, HostError, ObjectRef, Request, reason};
use crate::model::json::Digest;
use crate::model::view::ApiRequest;

pub struct Task {
    pub work: Work,
    /// Tasks that must succeed first. Those that the plan names come before this one, and those that the host adds after it.
    pub after: Vec<usize>,
    pub label: Option<String>,
    /// Only a task that prunes a child, or an action, has one.
    pub wait: Option<Wait>,
}

/// What a surplus child's deletion, or an action, waits for. With any but the first, it is skipped in this pass.
#[derive(Clone, Debug, PartialEq)]
pub enum Wait {
    Applies,
    /// A desired child of its kind, which cannot be written now.
    Successor(ObjectRef),
    Workload(ObjectRef),
    /// The text says what has just gone.
    Input(Arc<str>),
    /// The deletion runs only if another write needs something that the child holds, such as quota.
    Need,
    /// The action's last result goes only once this plan is written.
    Acknowledgement,
}

impl fmt::Display for Wait {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Applies => f.write_str("waits for the plan's other steps to succeed"),
            Self::Successor(target) => write!(f, "waits until {target} can be written"),
            Self::Workload(target) => write!(f, "waits until {target} has rolled off it"),
            Self::Input(gone) => write!(f, "waits half a minute, since {gone}"),
            Self::Need => f.write_str("is not needed yet"),
            Self::Acknowledgement => f.write_str("waits until its last result is acknowledged"),
        }
    }
}

pub enum Work {
    /// Already so.
    Nothing,
    /// Known to fail, without asking the server.
    Fail(HostError),
    /// It would delete a child that holds data and that `desire` still names.
    Refuse(ObjectRef),
    Write(Box<Write>),
    /// With the place of its reply, where it has a label.
    Call(Request, Option<Slot>),
    Act(Box<Act>),
    Emit(Event),
}

#[derive(Clone)]
pub struct Write {
    pub effect: Effect,
    pub target: ObjectRef,
    /// Of the object as the pass saw it.
    pub uid: Option<String>,
    /// Sent in order, until one fails.
    pub requests: Vec<ApiRequest>,
    /// The same for two writes that ask for the same thing.
    pub asked: Digest,
    pub drift: Vec<Drift>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Create,
    Update,
    Recreate,
    /// Only the marks are set.
    Mark,
    /// A surplus child that holds data is marked as staying.
    Retain,
    Release,
    Delete,
    Evict,
    Patch,
}

impl Effect {
    pub fn is_apply(self) -> bool {
        matches!(self, Self::Create | Self::Update | Self::Recreate)
    }

    /// The object that the pass saw is no more afterwards.
    pub fn deletes(self) -> bool {
        matches!(self, Self::Delete | Self::Evict | Self::Recreate)
    }

    /// The object is no longer in the diff afterwards.
    pub fn removes(self) -> bool {
        matches!(self, Self::Delete | Self::Evict | Self::Release | Self::Retain)
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Recreate => "recreate",
            Self::Mark => "mark",
            Self::Retain => "retain",
            Self::Release => "release",
            Self::Delete => "delete",
            Self::Evict => "evict",
            Self::Patch => "patch",
        })
    }
}

impl Write {
    /// The error of one of its requests, for people.
    pub fn explain(&self, mut error: HostError) -> HostError {
        // The server takes the apply that creates for an update of an old version.
        if self.effect == Effect::Create && error.message.contains("the object has been modified") {
            error.message = "an object of that name exists already".into();
        }
        error.about(self)
    }
}

/// Refuses a whole plan.
pub(crate) fn invalid_plan(message: impl ToString) -> HostError {
    HostError::new(reason::INVALID_PLAN, message.to_string())
}

impl Task {
    /// One that the host adds to a plan.
    pub fn new(work: Work, after: Vec<usize>) -> Self {
        Self { work, after, label: None, wait: None }
    }

    pub fn write(&self) -> Option<&Write> {
        match &self.work {
            Work::Write(write) => Some(write),
            _ => None,
        }
    }
}

/// As in `update Deployment shop/web (.spec.replicas)`.
impl fmt::Display for Write {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 3;
        write!(f, "{} {}", self.effect, self.target)?;
        let paths: Vec<&str> = self.drift.iter().take(SHOWN).map(|drift| drift.path.as_str()).collect();
        match self.drift.len() {
            0 => Ok(()),
            1..=SHOWN => write!(f, " ({})", paths.join(", ")),
            all => write!(f, " ({} and {} more)", paths.join(", "), all - SHOWN),
        }
    }
}
