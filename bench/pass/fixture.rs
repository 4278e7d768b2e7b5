//! One parent's passes, ready to be run again and again with no cluster.

use std::sync::Arc;

use homeostat_core::{
    model::marks::Owner,
    plugin::{
        permissions::Permissions,
        program::{Program, Terms},
    },
    reconcile::{executor::reconcile, pass::Pass, state::ParentState},
};
use homeostat_sandbox::Sandbox;

use super::{
    cluster::{Cluster, Stored, parse},
    stopwatch::{Parts, Stopwatch},
};

pub const CASES: [&str; 3] =
    ["a new parent: two children and its status", "at rest", "at rest, after a restart"];

pub struct Fixture {
    program: Arc<Program>,
    permissions: Arc<Permissions>,
    new: Stored,
    replies: [String; 3],
    stopwatch: Stopwatch,
}

impl Fixture {
    /// `replies` are the server's to the writes of the `new` parent's first pass.
    pub async fn new(code: &[u8], new: &str, replies: [String; 3]) -> Self {
        let (terms, stopwatch) = (Terms::default(), Stopwatch::default());
        let sandbox = Sandbox::new(Default::default()).unwrap();
        let code = stopwatch.watch(sandbox.load(code.to_vec().into(), &terms.limits).await.unwrap());
        let program = Arc::new(Program::load(None, code, terms).await.unwrap());
        let permissions = Arc::new(Permissions::new(&program.manifest, &program.terms.grant, "homeostat"));
        Self { program, permissions, new: parse(new), replies, stopwatch }
    }

    /// In the order of [`CASES`].
    pub async fn each_case(&self) -> [Parts; CASES.len()] {
        let (cluster, mut state) =
            (Arc::new(Cluster::new(self.new.clone(), &self.replies)), Default::default());
        [
            self.pass(&cluster, &mut state, 3).await,
            self.pass(&cluster, &mut state, 0).await,
            self.pass(&cluster, &mut ParentState::default(), 0).await,
        ]
    }

    /// Fails unless the pass succeeds with just so many writes.
    async fn pass(&self, cluster: &Arc<Cluster>, state: &mut ParentState, writes: usize) -> Parts {
        let (manifest, (kind, parent)) = (&self.program.manifest, cluster.parent());
        let controller = &manifest.controllers[0];
        let mut pass = Pass {
            program: self.program.clone(),
            permissions: self.permissions.clone(),
            controller: 0,
            owner: Owner { plugin: manifest.name.clone(), controller: controller.name.clone(), kind, parent },
            owned: controller.owns.iter().map(|owns| owns.kind()).collect(),
            view: cluster.clone(),
            now_ms: 0,
            seed: [0; 32],
            redactor: Arc::default(),
            guesses: false,
        };
        let passing = async {
            let action = pass.next_action();
            reconcile(&mut pass, action, 1, &**cluster, state).await.result
        };
        let (result, parts) = self.stopwatch.time(passing).await;
        assert!(
            result.failure.is_none() && result.errors.is_empty(),
            "{:?} {:?}",
            result.failure,
            result.errors
        );
        assert_eq!(cluster.take_writes(), writes);
        parts
    }
}
