//! A crash of the host at one point of one action or call.

use std::fmt;

use homeostat_cluster::ParentId;

/// Tells an action or a call from the others of a scenario, in the same way each time that it is played.
#[derive(Clone, Debug, PartialEq)]
pub struct EffectId {
    pub parent: ParentId,
    /// Its label. A call with none goes by its method, since its URL may hold an ID.
    pub name: String,
    /// How many of that parent and name come before it.
    pub after: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Point {
    Before,
    /// In an action, once it has the reply to this request. They count from 1.
    AfterRequest(usize, String),
    /// Of a call whose reply is not stored.
    AfterCall,
    BeforeStoring,
    AfterStoring,
    BeforeAcknowledging,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Crash {
    pub effect: EffectId,
    /// As in "the action `order` of Bucket logs".
    pub title: String,
    pub point: Point,
    /// The parents are deleted before the host is back.
    pub deletes_parents: bool,
}

impl fmt::Display for Crash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = &self.title;
        let place = match &self.point {
            Point::Before => format!("before {title}"),
            Point::AfterRequest(number, request) => {
                format!("in {title}, after its request {number}, `{request}`")
            }
            Point::AfterCall => format!("after {title}"),
            Point::BeforeStoring => format!("between the end of {title} and the storing of its result"),
            Point::AfterStoring => format!("as soon as it has stored the result of {title}"),
            Point::BeforeAcknowledging => format!("just before it acknowledges the result of {title}"),
        };
        let when = if self.deletes_parents { " once the parents have been deleted" } else { "" };
        write!(f, "The host crashes {place}, and starts again{when}.")
    }
}
