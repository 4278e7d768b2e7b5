//! The checks: which scenarios each of them plays, in parallel on the runners.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use homeostat_core::model::kind::Kind;
use homeostat_core::plugin::access;
use homeostat_core::plugin::manifest::Manifest;
use rand::seq::SliceRandom;

use super::args::Args;
use super::check::Check;
use super::evaluate::{Evaluation, ScenarioResult, evaluate, shrink};
use super::faults::{Baseline, editable, unseen, with_crashes, with_faults};
use super::report::{Report, Tally};
use super::runner::{Runner, run_parallel};
use super::scenario::{Action, Example, FaultKind, Scenario};
use super::settle::SettleResult;
use super::snapshot::built_in;
use super::state::relative;
use super::variation_checks::{Varied, vary};

pub struct Suite<'a> {
    pub args: &'a Args,
    pub manifest: &'a Manifest,
    pub runners: Vec<Runner<'a>>,
    pub report: &'a mut Report,
    /// Some examples do not converge here, and the checks go on without them.
    pub has_left_out: bool,
}

impl Suite<'_> {
    pub async fn run(&mut self, all: &[Example]) -> Result<()> {
        let mut converge = Tally::default();
        let (examples, creation) = match self.converging(all, &mut converge).await? {
            Some(creation) => (creation.scenario.examples.clone(), Some(creation)),
            None if converge.finding.is_some() => return self.give_up(converge).await,
            None => (all.to_vec(), None),
        };
        self.has_left_out = !converge.notes.is_empty();
        converge.is_unchecked = self.has_left_out;
        let has_controller = !self.manifest.controllers.is_empty();
        let untried = || match has_controller {
            true => Tally::unchecked("it needs an example that converges here"),
            false => Tally::skipped("the plugin has no controller"),
        };
        let Varied { converge, rest, change, fields, changes } =
            vary(self.args, self.manifest, &mut self.runners, &examples, converge).await?;
        self.close(Check::Converge, converge).await?;
        let Some(creation) = creation else {
            for check in Check::ALL.into_iter().skip(1) {
                let tally = match check {
                    Check::Cleanup => self.cleanup(all, &examples).await?.0,
                    Check::Outside => self.why_no_outside().unwrap_or_else(untried),
                    _ => untried(),
                };
                self.close(check, tally).await?;
            }
            return Ok(());
        };

        self.play(Check::Rest, vec![Scenario::new(&examples, Action::Restart)], rest).await?;
        let repairs = self.repairs(&examples).await?;
        self.play(Check::Repair, repairs, Tally::default()).await?;
        self.close(Check::Change, change).await?;
        self.close(Check::Fields, fields).await?;
        let (cleanup, deletion) = self.cleanup(all, &examples).await?;
        self.close(Check::Cleanup, cleanup).await?;

        // Of the changes, the one that has most to do.
        let work =
            |change: &&Baseline| change.writes.iter().filter(|write| write.subresource.is_empty()).count();
        let baselines = [Some(&creation), changes.iter().rev().max_by_key(work), deletion.as_ref()];
        let baselines: Vec<&Baseline> = baselines.into_iter().flatten().collect();
        self.play(Check::Crash, with_faults(&baselines, FaultKind::Crash), Tally::default()).await?;
        self.play(Check::LostReply, with_faults(&baselines, FaultKind::LostReply), Tally::default()).await?;
        let missed = [unseen(&changes), with_faults(&baselines, FaultKind::Outage)].concat();
        self.play(Check::Missed, missed, Tally::default()).await?;
        let inputs = self.missing_inputs(&examples).await?;
        let why_not = "it needs a child that holds data, and an example that the plugin may read";
        let tally = if inputs.is_empty() { Tally::skipped(why_not) } else { Tally::default() };
        self.play(Check::Inputs, inputs, tally).await?;
        match self.why_no_outside() {
            Some(tally) => self.close(Check::Outside, tally).await,
            None if self.args.wants(Check::Outside) => {
                self.outside(&creation, &changes, deletion.as_ref()).await
            }
            None => Ok(()),
        }
    }

    fn why_no_outside(&self) -> Option<Tally> {
        if self.manifest.calls.is_empty() && self.manifest.actions.is_empty() {
            return Some(Tally::skipped("the plugin has no actions or calls"));
        }
        self.runners[0].outside.is_none().then(|| Tally::unchecked("the project has no outside.yaml"))
    }

    /// The crashes around the side effects of the creation, of the deletion, and of each change that has a new one.
    async fn outside(
        &mut self,
        creation: &Baseline,
        changes: &[Baseline],
        deletion: Option<&Baseline>,
    ) -> Result<()> {
        let (mut tally, mut known) = (Tally::default(), BTreeSet::new());
        let has_new_effect = |change: &&Baseline| {
            let before = known.len();
            known.extend(change.effects.iter().map(|effect| (effect.action.clone(), effect.id.name.clone())));
            known.len() > before
        };
        let baselines: Vec<&Baseline> =
            [creation].into_iter().chain(deletion).chain(changes.iter().filter(has_new_effect)).collect();
        let effects = || baselines.iter().flat_map(|baseline| &baseline.effects);
        for action in &self.manifest.actions {
            if effects().all(|effect| effect.action.as_ref() != Some(action)) {
                tally.leave_unchecked(&format!("no example or variation runs the action `{action}`"));
            }
        }
        if effects().count() == 0 && self.manifest.actions.is_empty() {
            tally.leave_unchecked("no example or variation sends a call");
        }
        if deletion.is_none() {
            tally.leave_unchecked("the deletion is left out, since it does not pass cleanup");
        }
        if !creation.effects.is_empty() && self.is_list_blind(&creation.scenario.examples).await? {
            tally.leave_unchecked("`list` prints the same with the parents as without them");
        }
        self.play(Check::Outside, with_crashes(&baselines), tally).await
    }

    /// Lists that never differ would pass every comparison.
    async fn is_list_blind(&mut self, examples: &[Example]) -> Result<bool> {
        let others = Scenario::new(examples, Action::DeleteParents).last_objects(self.manifest);
        let (with, without) = (self.runners[0].fresh(examples).await?, self.runners[0].fresh(&others).await?);
        Ok(with.zip(without).is_some_and(|(with, without)| with.outside == without.outside))
    }

    /// The deletion of each example that a parent may read.
    async fn missing_inputs(&mut self, examples: &[Example]) -> Result<Vec<Scenario>> {
        let asks = access::asks(self.manifest);
        let is_read =
            |example: &&Example| asks.iter().any(|ask| ask.lets_read() && ask.kind.is_same(&example.kind()));
        let inputs = examples.iter().filter(is_read).filter(|it| built_in(&it.kind()) != "Namespace");
        let applies = self.args.wants(Check::Inputs)
            && examples.len() > 1
            && self.runners[0].fresh(examples).await?.is_some_and(|fresh| fresh.has_data);
        let scenarios =
            inputs.map(|input| Scenario::new(examples, Action::DeleteInput(input.target.clone())));
        Ok(scenarios.filter(|_| applies).collect())
    }

    /// The creation of as many of the examples as converge here. The tally says why the others are left out.
    async fn converging(&mut self, all: &[Example], tally: &mut Tally) -> Result<Option<Baseline>> {
        let mut scenario = Scenario::new(all, Action::Create);
        while !self.manifest.controllers.is_empty() {
            let Evaluation { result, start, baseline } = evaluate(&mut self.runners[0], &scenario).await?;
            let rest = match (result, start) {
                (result @ ScenarioResult::Failed(_), _) => {
                    tally.add(result);
                    break;
                }
                (_, SettleResult::Rest(rest)) => rest,
                (
                    _,
                    SettleResult::Undecided(why) | SettleResult::TimedOut(why) | SettleResult::HotLoop(why),
                ) => {
                    bail!(
                        "the examples cannot be judged: {why}. Mend them, or raise --timeout if that takes time"
                    )
                }
            };
            if rest.parents == 0 && tally.notes.is_empty() {
                bail!(
                    "no example is a parent that the plugin serves. Put one in {}",
                    self.args.examples().display()
                );
            } else if rest.problems.is_empty() && rest.parents > 0 {
                tally.add(ScenarioResult::Passed);
                return Ok(baseline);
            }
            rest.problems
                .iter()
                .for_each(|problem| tally.note(&self.runners[0].redactor.apply(&problem.text)));
            let has_problem = |example: &Example| {
                let target = relative(example.target.clone(), &self.runners[0].default_ns);
                rest.problems.iter().map(|problem| &problem.parent).any(|parent| {
                    Kind::of(parent).is_same(&example.kind())
                        && (&parent.namespace, &parent.name) == (&target.namespace, &target.name)
                })
            };
            let before = scenario.examples.len();
            scenario.examples.retain(|example| !has_problem(example));
            if scenario.examples.len() == before
                || !scenario.examples.iter().any(|it| it.is_parent(self.manifest))
            {
                break;
            }
            // The others may fail only for want of those that are left out.
            if self.runners[0].fresh(&scenario.examples).await?.is_none() {
                break;
            }
        }
        Ok(None)
    }

    /// With examples that fail or never rest, no other check could mean anything.
    async fn give_up(&mut self, failed: Tally) -> Result<()> {
        let failed_check = failed.finding.as_ref().map_or(Check::Converge, |finding| finding.check);
        let mut failed = Some(failed);
        for check in Check::ALL {
            let skipped = || Tally::unchecked(&format!("the examples fail the check {failed_check}"));
            self.close(check, failed.take_if(|_| check == failed_check).unwrap_or_else(skipped)).await?;
        }
        Ok(())
    }

    /// For each child, its deletion and an edit of it.
    async fn repairs(&mut self, examples: &[Example]) -> Result<Vec<Scenario>> {
        let mut rng = self.args.rng(Check::Repair);
        if !self.args.wants(Check::Repair) {
            return Ok(Vec::new());
        }
        let Some(fresh) = self.runners[0].fresh_again(examples).await? else { return Ok(Vec::new()) };
        let mut actions = Vec::new();
        for (child, item) in fresh.state.0.iter().filter(|(_, item)| item.options.is_some()) {
            // A finalizer may hold it for as long as it is in use, as with a claim that a Pod mounts.
            actions.extend((!item.has_finalizers).then(|| Action::DeleteChild(child.clone())));
            let mut paths = editable(child, item, &fresh.noise);
            paths.shuffle(&mut rng);
            paths.truncate(16);
            actions.extend((!paths.is_empty()).then(|| Action::EditChild(child.clone(), paths)));
        }
        Ok(actions.into_iter().map(|action| Scenario::new(examples, action)).collect())
    }

    /// Even a parent that never gets ready here must go cleanly.
    async fn cleanup(
        &mut self,
        all: &[Example],
        converging: &[Example],
    ) -> Result<(Tally, Option<Baseline>)> {
        let (mut tally, mut baseline) = (Tally::default(), None);
        let is_needed = [Check::Cleanup, Check::Crash, Check::LostReply, Check::Missed, Check::Outside]
            .iter()
            .any(|it| self.args.wants(*it));
        let mut sets = vec![all, converging];
        sets.dedup();
        sets.retain(|set| is_needed && set.iter().any(|example| example.is_parent(self.manifest)));
        for set in sets {
            let evaluation =
                evaluate(&mut self.runners[0], &Scenario::new(set, Action::DeleteParents)).await?;
            baseline = evaluation.baseline;
            tally.add(evaluation.result);
        }
        Ok((tally, baseline))
    }

    async fn play(&mut self, check: Check, mut scenarios: Vec<Scenario>, mut tally: Tally) -> Result<()> {
        if !self.args.wants(check) {
            return self.close(check, tally).await;
        }
        if scenarios.len() > self.args.scenarios {
            tally.note(&format!(
                "{} of {} scenarios were drawn; --scenarios allows more",
                self.args.scenarios,
                scenarios.len()
            ));
            scenarios.shuffle(&mut self.args.rng(check));
            scenarios.truncate(self.args.scenarios);
        }
        let work =
            async |runner: &mut Runner<'_>, scenario: Scenario| Ok(evaluate(runner, &scenario).await?.result);
        let results = run_parallel(&mut self.runners, scenarios, work, |result| {
            matches!(result, ScenarioResult::Failed(_))
        })
        .await?;
        for result in results {
            match result {
                // No example can be to blame for these, since each has passed without its crash.
                ScenarioResult::Inconclusive(why) if check == Check::Outside && !why.is_empty() => {
                    tally.leave_unchecked(&why)
                }
                result => tally.add(result),
            }
        }
        self.record(check, tally).await
    }

    /// The other checks rest on `converge` and `rest`, and `outside` on `cleanup`, so their findings are reported even
    /// if they were not asked for.
    async fn close(&mut self, check: Check, tally: Tally) -> Result<()> {
        let is_basic = tally.finding.is_some()
            && match check {
                Check::Converge | Check::Rest => true,
                Check::Cleanup => self.args.wants(Check::Outside) && self.why_no_outside().is_none(),
                _ => false,
            };
        if is_basic || self.args.wants(check) { self.record(check, tally).await } else { Ok(()) }
    }

    async fn record(&mut self, check: Check, mut tally: Tally) -> Result<()> {
        if let Some(finding) = tally.finding.take() {
            tally.finding = Some(shrink(&mut self.runners[0], finding).await?);
        }
        let is_moot = check == Check::Outside && self.why_no_outside().is_some();
        if self.has_left_out && !tally.is_unchecked && check != Check::Cleanup && !is_moot {
            tally.leave_unchecked("the examples that do not converge here are left out");
        }
        self.report.add(check, tally, self.args)
    }
}
