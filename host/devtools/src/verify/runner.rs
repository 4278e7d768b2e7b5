//! A namespace with a host and a server of its own, in which scenarios are played one after another.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use futures::future::try_join_all;
use homeostat_cluster::Write;
use homeostat_core::model::contract::ObjectRef;
use homeostat_core::model::json;
use homeostat_core::model::json::Digest;
use homeostat_core::model::kind::Kind;
use homeostat_core::model::path::Path;
use homeostat_core::model::redact::Redactor;
use homeostat_core::plugin::manifest::Manifest;
use homeostat_lab::proxy::Request;
use serde_json::{Value, json};

use super::args::Args;
use super::env::TestEnv;
use super::examples;
use super::host::TestHost;
use super::listing::Listing;
use super::scenario::{Action, Edit, Example, Scenario, varied};
use super::settle::{SHORT_TIMER, SettleResult, Settler};
use super::side_effects::SideEffect;
use super::snapshot::is_crd;
use super::state::{EndState, Noise};
use super::variation::next_to;
use crate::outside::{OUTSIDE, Outside, Server};

/// Enough to show in a time that is given to the minute.
const CLOCK_JUMP: Duration = Duration::from_secs(61);

pub struct Runner<'a> {
    pub env: &'a TestEnv,
    pub default_ns: String,
    host: TestHost,
    pub outside: Option<&'a Outside>,
    /// Each scenario has a new one.
    server: Option<Server>,
    args: &'a Args,
    /// Knows every Secret that an example or an end state has held.
    pub redactor: Redactor,
    /// By the objects that they started from. They are kept per runner, since a child may name its namespace.
    fresh: HashMap<Digest, FreshStart>,
    undisturbed: Vec<(Scenario, Undisturbed)>,
    opened: Instant,
}

/// What a scenario with no fault leaves outside.
#[derive(Clone)]
pub struct Undisturbed {
    pub end: Listing,
    /// None where the scenario itself is the deletion, or the parents do not go.
    pub after_deletion: Option<Listing>,
}

/// How a start from nothing ends.
#[derive(Clone)]
pub struct FreshStart {
    pub state: EndState,
    pub outside: Listing,
    pub noise: Noise,
    /// There was a second start, to learn the noise from.
    pub is_repeated: bool,
    /// Some child holds data.
    pub has_data: bool,
}

pub struct Run {
    /// How the creation ended.
    pub start: SettleResult,
    /// How the action ended. None if the creation was the action, or did not converge.
    pub end: Option<SettleResult>,
    /// The writes of the action, or without one, of the creation.
    pub writes: Vec<Request>,
    /// Its actions and calls.
    pub effects: Vec<SideEffect>,
    /// False if the fault was never injected, because its point never came.
    pub is_complete: bool,
    /// What was done, in words.
    pub steps: Vec<String>,
}

fn key(objects: &[Example]) -> Digest {
    json::digest(&objects.iter().map(|example| example.object.clone()).collect())
}

fn describe(variation: &[Edit]) -> String {
    match variation {
        [] => "the examples as they are written".into(),
        edits => edits.iter().map(Edit::to_string).collect::<Vec<_>>().join(", and "),
    }
}

impl<'a> Runner<'a> {
    pub fn new(
        env: &'a TestEnv,
        default_ns: &str,
        host: TestHost,
        outside: Option<&'a Outside>,
        args: &'a Args,
    ) -> Self {
        Self {
            env,
            default_ns: default_ns.into(),
            host,
            outside,
            server: None,
            args,
            redactor: Redactor::default(),
            fresh: HashMap::new(),
            undisturbed: Vec::new(),
            opened: Instant::now(),
        }
    }

    async fn settle(&mut self, timeout: Duration) -> Result<SettleResult> {
        let Self { env, default_ns, host, outside, server, args, redactor, .. } = self;
        let mut settler = Settler { env, default_ns, host, ignored: &args.ignore, redactor };
        let Some((outside, server)) = outside.zip(server.as_mut()) else {
            return settler.settle(timeout).await;
        };
        let mut result = tokio::select! {
            result = settler.settle(timeout) => result?,
            error = server.stopped() => return Err(error),
        };
        if let SettleResult::Rest(rest) = &mut result {
            rest.outside = Listing::parse(&server.list(outside).await?);
        }
        Ok(result)
    }

    /// The most that the plugin's clock can have differed between two starts.
    pub fn clock_spread(&self) -> Duration {
        self.opened.elapsed() + CLOCK_JUMP
    }

    pub fn manifest(&self) -> &Manifest {
        &self.host.version.program().manifest
    }

    /// None where a start from these objects does not end well.
    pub async fn fresh(&mut self, objects: &[Example]) -> Result<Option<FreshStart>> {
        match self.fresh.get(&key(objects)) {
            Some(known) => Ok(Some(known.clone())),
            None => self.fresh_again(objects).await,
        }
    }

    /// Starts from these objects once more, to learn what differs from one start to the next.
    pub async fn fresh_again(&mut self, objects: &[Example]) -> Result<Option<FreshStart>> {
        let run = self.play(&Scenario::new(objects, Action::Create)).await?;
        let (Some(rest), Some(known)) = (run.start.converged(), self.fresh.get_mut(&key(objects))) else {
            return Ok(None);
        };
        if let Some(difference) = rest.outside.differences(&known.outside).first() {
            bail!(
                "two starts from the same objects leave different things outside: {}. Have `list` in {OUTSIDE} \
                 print no random IDs or times",
                self.redactor.apply(&difference.describe("the other"))
            );
        }
        known.noise.learn(&known.state, &rest.state);
        known.is_repeated = true;
        Ok(Some(known.clone()))
    }

    /// None where `scenario` does not end well even without its fault.
    pub async fn undisturbed(&mut self, scenario: &Scenario) -> Result<Option<Undisturbed>> {
        let scenario = scenario.without_fault();
        if let Some((_, known)) = self.undisturbed.iter().find(|(known, _)| *known == scenario) {
            return Ok(Some(known.clone()));
        }
        let run = self.play(&scenario).await?;
        let end = if scenario.action == Action::Create { Some(&run.start) } else { run.end.as_ref() };
        let Some(end) = end.and_then(SettleResult::converged) else { return Ok(None) };
        let deletion = self.delete_afterwards(&scenario).await?;
        let gone = deletion.as_ref().and_then(SettleResult::converged).filter(|rest| rest.parents == 0);
        let found =
            Undisturbed { end: end.outside.clone(), after_deletion: gone.map(|it| it.outside.clone()) };
        self.undisturbed.push((scenario, found.clone()));
        Ok(Some(found))
    }

    /// Deletes the parents of the scenario that was played last. None if it has done that itself.
    pub async fn delete_afterwards(&mut self, scenario: &Scenario) -> Result<Option<SettleResult>> {
        if scenario.ends_in_deletion() {
            return Ok(None);
        }
        self.delete_and_settle(scenario).await.map(Some)
    }

    async fn delete_and_settle(&mut self, scenario: &Scenario) -> Result<SettleResult> {
        self.host.stays_down = false;
        let deletion = Scenario { action: Action::DeleteParents, ..scenario.clone() };
        match self.perform(&deletion, None, &mut Vec::new()).await? {
            Some(obstacle) => Ok(SettleResult::Undecided(obstacle)),
            None => self.settle(self.env.timeout).await,
        }
    }

    /// Gives the scenario a server that remembers nothing. Returns the objects with those that it has made up.
    async fn renew_server(&mut self, objects: &[Example]) -> Result<Vec<Example>> {
        // The new one needs its port.
        self.server = None;
        if let Some(outside) = self.outside {
            self.server = Some(Server::start(outside, self.args.server_timeout()).await?);
        }
        let mut all = examples::with_those_of(self.server.as_ref(), objects)?;
        examples::check_safety(self.manifest(), &all)?;
        all.retain(|example| !is_crd(&example.kind()));
        Ok(all)
    }

    pub async fn play(&mut self, scenario: &Scenario) -> Result<Run> {
        let (objects, is_all) = (scenario.first_objects(), scenario.action == Action::Create);
        let fault = scenario.fault.as_ref().filter(|_| is_all);
        self.host.stop().await;
        self.host.set_clock_ahead(Duration::ZERO);
        self.host.begin(fault);
        self.env.clean_up(&self.default_ns).await?;

        let names: Vec<String> = objects.iter().map(|example| example.target.to_string()).collect();
        let mut steps = vec![format!("Create {}.", names.join(", "))];
        // A variation may name what does not exist, such as a ServiceAccount, and then no Pod ever comes.
        let timeout = if scenario.from.is_empty() { self.env.timeout } else { self.env.timeout / 4 };
        let all = self.renew_server(&objects).await?;
        let start = match self.apply(&all).await? {
            Some(refusal) => SettleResult::Undecided(refusal),
            None => self.settle(timeout).await?,
        };
        if let Some(rest) = start.converged().filter(|_| fault.is_none()) {
            let fresh = || FreshStart {
                state: rest.state.clone(),
                outside: rest.outside.clone(),
                noise: Noise::default(),
                is_repeated: false,
                has_data: !rest.data.is_empty(),
            };
            self.fresh.entry(key(&objects)).or_insert_with(fresh);
        }
        let end = match &start {
            _ if self.host.stays_down => Some(self.delete_and_settle(scenario).await?),
            SettleResult::Rest(rest)
                if !is_all && (rest.problems.is_empty() || scenario.action == Action::DeleteParents) =>
            {
                steps.push("Wait until all is at rest.".into());
                self.host.begin(scenario.fault.as_ref());
                Some(match self.perform(scenario, rest.timer, &mut steps).await? {
                    Some(obstacle) => SettleResult::Undecided(obstacle),
                    None => self.settle(self.env.timeout).await?,
                })
            }
            _ => None,
        };
        steps.extend(scenario.fault.as_ref().map(ToString::to_string));
        if let SettleResult::Rest(rest) = end.as_ref().unwrap_or(&start) {
            steps.extend(rest.timer.filter(|timer| *timer > SHORT_TIMER).map(|timer| {
                format!(
                    "A parent asks to run again in {} s. Only timers of up to {} s are waited for: if this one stands \
                     for unfinished work, shorten it in the examples.",
                    timer.as_secs(),
                    SHORT_TIMER.as_secs()
                )
            }));
        }
        let is_complete = scenario.fault.is_none() || self.host.has_faulted;
        let effects = self.host.instruments.effects.lock().all.clone();
        Ok(Run { start, end, writes: self.host.attempts(), effects, is_complete, steps })
    }

    /// Gives the server's refusal, if any.
    async fn apply(&mut self, objects: &[Example]) -> Result<Option<String>> {
        objects.iter().for_each(|example| self.redactor.learn(&example.object));
        for example in objects {
            if let Err(error) = self.env.apply(example, &self.default_ns, false).await {
                let error = self.redactor.apply(&error.to_string());
                return Ok(Some(format!(
                    "the API server refuses {} of {}: {error}",
                    example.target, example.origin
                )));
            }
        }
        Ok(None)
    }

    /// Gives the reason where it cannot be done. `timer` is the soonest that a parent has asked for.
    async fn perform(
        &mut self,
        scenario: &Scenario,
        timer: Option<Duration>,
        steps: &mut Vec<String>,
    ) -> Result<Option<String>> {
        let in_background = json!({"propagationPolicy": "Background"});
        match &scenario.action {
            Action::Create => {}
            Action::Restart => {
                self.host.stop().await;
                // A plugin that has asked for a pass at some time may rightly act then.
                let jumps = timer.is_none_or(|timer| timer > CLOCK_JUMP + self.env.timeout);
                self.host.set_clock_ahead(if jumps { CLOCK_JUMP } else { Duration::ZERO });
                steps.push(format!("Restart the host{}.", if jumps { ", a minute later" } else { "" }));
            }
            Action::DeleteChild(child) | Action::EditChild(child, _)
                if self.env.api().get(&self.env.address(child, &self.default_ns)).await?.is_none() =>
            {
                return Ok(Some(format!("a {} has another name each time", child.kind)));
            }
            Action::DeleteChild(target) | Action::DeleteInput(target) => {
                self.env.delete(target, &self.default_ns, &in_background).await?;
                steps.push(format!("Delete {target}."));
            }
            Action::EditChild(child, paths) => match self.edit(child, paths).await? {
                Some(path) => steps.push(format!("Edit {path} of {child}.")),
                None => {
                    let paths = Vec::from_iter(paths.iter().map(Path::to_string)).join(" or ");
                    return Ok(Some(format!(
                        "{child} was not edited: generated values are left alone, and the server allows no edit of {paths}"
                    )));
                }
            },
            Action::Change { unseen, to } => {
                if unseen.is_some() {
                    self.host.stop().await;
                    steps.push("Stop the host.".into());
                }
                let mut before = scenario.first_objects();
                for variation in unseen.iter().chain([to]) {
                    let after = varied(&scenario.examples, variation);
                    let changed: Vec<Example> =
                        after.iter().filter(|it| !before.contains(it)).cloned().collect();
                    steps.push(format!("Change to {}.", describe(variation)));
                    if let Some(refusal) = self.apply(&changed).await? {
                        return Ok(Some(refusal));
                    }
                    before = after;
                }
                steps.extend(unseen.is_some().then(|| "Start the host.".into()));
            }
            Action::DeleteParents => {
                for parent in scenario.examples.iter().filter(|example| example.is_parent(self.manifest())) {
                    if let Err(error) =
                        self.env.delete(&parent.target, &self.default_ns, &in_background).await
                    {
                        return Ok(Some(format!("{error:#}")));
                    }
                    steps.push(format!("Delete {}.", parent.target));
                }
            }
        }
        Ok(None)
    }

    /// Changes one field, as `kubectl edit` would, and says which.
    async fn edit<'p>(&self, child: &ObjectRef, paths: &'p [Path]) -> Result<Option<&'p Path>> {
        let address = self.env.address(child, &self.default_ns);
        let Some(mut live) = self.env.api().get(&address).await?.map(|live| live.value()) else {
            return Ok(None);
        };
        for field in ["resourceVersion", "managedFields"] {
            Path::of(&["metadata", field]).remove(&mut live);
        }
        for path in paths {
            let Some(current) = path.get(&live) else { continue };
            let is_data = Kind::of(child).is_secret() && path.to_string().starts_with(".data");
            let mut edited = live.clone();
            path.set(&mut edited, if is_data { Value::from("ZWRpdGVk") } else { next_to(current) });
            if self.env.api().patch(&address, &Write::merge(&edited, "verify-edit")).await.is_ok() {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }
}

/// Gives the results in the order of the jobs, up to the first that `is_last`, whichever runner finished first.
pub async fn run_parallel<'a, Job, Done>(
    runners: &mut [Runner<'a>],
    jobs: Vec<Job>,
    work: impl AsyncFn(&mut Runner<'a>, Job) -> Result<Done>,
    is_last: impl Fn(&Done) -> bool,
) -> Result<Vec<Done>> {
    let (jobs, is_over) = (RefCell::new(jobs.into_iter().enumerate()), Cell::new(false));
    let next = || jobs.borrow_mut().next().filter(|_| !is_over.get());
    let workers = runners.iter_mut().map(async |runner| {
        let mut results = Vec::new();
        while let Some((position, job)) = next() {
            let done = work(runner, job).await?;
            is_over.set(is_over.get() || is_last(&done));
            results.push((position, done));
        }
        anyhow::Ok(results)
    });
    let mut results: Vec<(usize, Done)> = try_join_all(workers).await?.into_iter().flatten().collect();
    results.sort_by_key(|(position, _)| *position);
    results.truncate(results.iter().position(|(_, done)| is_last(done)).map_or(usize::MAX, |last| last + 1));
    Ok(results.into_iter().map(|(_, done)| done).collect())
}
