//! Puts each write and call of a plan to the governor.

use std::time::Instant;

use crate::contract::Drift;
use crate::governor::{Attempt, Governor, Nature};
use crate::hash::hash;
use crate::json;
use crate::task::{Effect, Task, Work};

/// Makes those that keep repeating fail. `stirred` is as in [`Attempt`].
pub fn hold_back(governor: &mut Governor, tasks: &mut [Task], stirred: bool, now: Instant) {
    let does =
        |task: &Task, effects: &[Effect]| task.write().is_some_and(|write| effects.contains(&write.effect));
    let has = |effects| tasks.iter().any(|task| does(task, effects));
    // A child with a new name in each pass is never the same subject twice.
    let renaming = (has(&[Effect::Create]) && has(&[Effect::Delete, Effect::Release])).then(|| {
        let name = Drift { path: ".metadata.name".into(), desired: None, actual: None, manager: None };
        let (subject, asked) = ("a child".into(), Default::default());
        governor.admit(&Attempt { subject, asked, drift: &[name], nature: Nature::Uncontested, stirred }, now)
    });
    for task in tasks {
        if let Some(Err(slowed)) = &renaming
            && does(task, &[Effect::Create, Effect::Delete, Effect::Release])
        {
            task.work = Work::Fail(slowed.clone());
        }
        let attempt = match &task.work {
            Work::Write(write) => Attempt {
                subject: write.target.to_string(),
                asked: write.asked,
                drift: &write.drift,
                nature: Nature::Contestable,
                stirred,
            },
            Work::Call(request) => Attempt {
                subject: request.to_string(),
                asked: json::digest_of(&hash(request).to_be_bytes()),
                drift: &[],
                nature: Nature::Call,
                stirred,
            },
            _ => continue,
        };
        if let Err(slowed) = governor.admit(&attempt, now) {
            task.work = Work::Fail(slowed);
        }
    }
}
