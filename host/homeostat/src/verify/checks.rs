//! The checks: which scenarios each of them plays, side by side in the lanes.

use std::cell::{Cell, RefCell};

use anyhow::{Result, bail};
use futures::future::try_join_all;
use homeostat_core::contract::{ObjectRef, reason};
use homeostat_core::kind::Kind;
use homeostat_core::manifest::Manifest;
use homeostat_core::path::{Path, Segment};
use homeostat_lab::proxy::Request;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};

use super::host::describe;
use super::judge::{Finding, Judged, Verdict};
use super::lane::Lane;
use super::report::{Report, Tally};
use super::scenario::{Act, Example, Fault, Mishap, Scenario, Variation, varied};
use super::settle::End;
use super::state::{Item, Noise, relative};
use super::{Args, Check, variation};

/// How often a field is varied in vain before it is passed over.
const TRIES: usize = 8;

pub struct Checks<'a> {
    pub args: &'a Args,
    pub manifest: &'a Manifest,
    pub lanes: Vec<Lane<'a>>,
    pub report: &'a mut Report,
}

/// A scenario that went well, and the writes of its act.
type Story = (Scenario, Vec<Request>);

/// What became of one variation.
struct Varied {
    /// From the variation to the examples.
    back: Judged,
    forth: Option<(Scenario, Judged)>,
    warning: Option<String>,
}

impl Checks<'_> {
    pub async fn run(&mut self, all: &[Example]) -> Result<()> {
        let mut converge = Tally::default();
        let (examples, creation) = match self.converging(all, &mut converge).await? {
            Some((scenario, writes)) => (scenario.examples.clone(), Some((scenario, writes))),
            None if converge.finding.is_some() => return self.give_up(converge).await,
            None => (all.to_vec(), None),
        };
        let (mut change, mut fields, mut rest) = (Tally::default(), Tally::default(), Tally::default());
        let mut changes: Vec<Story> = Vec::new();
        if [Check::Rest, Check::Repair, Check::Cleanup].iter().filter(|it| self.args.wants(**it)).count()
            < self.args.wanted().len()
        {
            let variations = self.variations(&examples).await;
            if variations.is_empty() {
                let why = "no example is of a kind of the plugin's own with a field to vary";
                [&mut change, &mut fields].into_iter().for_each(|tally| tally.note(why));
            }
            for Varied { back, forth, warning } in self.vary(&examples, variations).await? {
                match back.verdict {
                    Verdict::Wrong(finding) if finding.check == Check::Rest => {
                        rest.add(Verdict::Wrong(finding))
                    }
                    Verdict::Wrong(finding) if finding.check == Check::Converge => {
                        converge.add(Verdict::Wrong(finding))
                    }
                    Verdict::Moot(why) if back.start.sound().is_none() => {
                        change.note(&format!("a variation was left out: {why}"))
                    }
                    verdict => {
                        converge.add(Verdict::Fine);
                        fields.add(Verdict::Fine);
                        change.add(verdict);
                    }
                }
                fields.warnings.extend(warning);
                if let Some((scenario, Judged { verdict, writes, .. })) = forth {
                    changes.extend(matches!(verdict, Verdict::Fine).then_some((scenario, writes)));
                    change.add(verdict);
                }
            }
        }
        let stall = converge.notes.first().cloned().unwrap_or_default();
        self.close(Check::Converge, converge).await?;

        let Some(creation) = creation else {
            for check in Check::ALL.into_iter().skip(1) {
                let tally = match check {
                    Check::Cleanup => self.cleanup(all, &examples).await?.0,
                    _ if stall.is_empty() => Tally::skipped("the plugin has no controller"),
                    _ => Tally::skipped("it needs an example that converges here"),
                };
                self.close(check, tally).await?;
            }
            return Ok(());
        };
        self.play(Check::Rest, vec![Scenario::new(&examples, Act::Restart)], rest).await?;
        let repairs = self.repairs(&examples).await?;
        self.play(Check::Repair, repairs, Tally::default()).await?;
        self.close(Check::Change, change).await?;
        self.close(Check::Fields, fields).await?;
        let (cleanup, deletion) = self.cleanup(all, &examples).await?;
        self.close(Check::Cleanup, cleanup).await?;

        // Of the changes, the one that has most to do.
        let work = |(_, writes): &&Story| writes.iter().filter(|write| write.subresource.is_empty()).count();
        let stories: Vec<&Story> =
            [Some(&creation), changes.iter().rev().max_by_key(work), deletion.as_ref()]
                .into_iter()
                .flatten()
                .collect();
        self.play(Check::Crash, spoilt(&stories, Mishap::Crash), Tally::default()).await?;
        self.play(Check::LostReply, spoilt(&stories, Mishap::LostReply), Tally::default()).await?;
        let missed = [unseen(&changes), spoilt(&stories, Mishap::Absence)].concat();
        self.play(Check::Missed, missed, Tally::default()).await
    }

    /// The creation of as many of the examples as converge here. The tally says why the others are left out.
    async fn converging(&mut self, all: &[Example], tally: &mut Tally) -> Result<Option<Story>> {
        let mut scenario = Scenario::new(all, Act::Create);
        while !self.manifest.controllers.is_empty() {
            let Judged { verdict, start, writes } = self.lanes[0].judge(&scenario).await?;
            let rest = match (verdict, start) {
                (verdict @ Verdict::Wrong(_), _) => {
                    tally.add(verdict);
                    break;
                }
                (_, End::Rest(rest)) => rest,
                (_, End::Undecided(why) | End::Restless(why)) => {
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
            } else if rest.troubles.is_empty() && rest.parents > 0 {
                tally.add(Verdict::Fine);
                return Ok(Some((scenario, writes)));
            }
            rest.troubles.iter().for_each(|trouble| tally.note(&self.lanes[0].redactor.apply(&trouble.text)));
            let is_troubled = |example: &Example| {
                let target = relative(example.target.clone(), &self.lanes[0].home);
                rest.troubles.iter().map(|trouble| &trouble.parent).any(|parent| {
                    Kind::of(parent).is_same(&example.kind())
                        && (&parent.namespace, &parent.name) == (&target.namespace, &target.name)
                })
            };
            let before = scenario.examples.len();
            scenario.examples.retain(|example| !is_troubled(example));
            if scenario.examples.len() == before
                || !scenario.examples.iter().any(|it| it.is_parent(self.manifest))
            {
                break;
            }
            // The others may fail only for want of those that are left out.
            if self.lanes[0].fresh(&scenario.examples).await?.is_none() {
                break;
            }
        }
        Ok(None)
    }

    /// With examples that fail or never rest, no other check could mean anything.
    async fn give_up(&mut self, failed: Tally) -> Result<()> {
        let culprit = failed.finding.as_ref().map_or(Check::Converge, |finding| finding.check);
        let mut failed = Some(failed);
        for check in Check::ALL {
            match failed.take_if(|_| check == culprit) {
                Some(failed) => self.record(check, failed).await?,
                None => {
                    self.close(check, Tally::skipped(&format!("the examples fail the check {culprit}")))
                        .await?
                }
            }
        }
        Ok(())
    }

    /// Each check draws from a stream of its own, so that it plays the same when it is run alone.
    fn rng(&self, check: Check) -> StdRng {
        StdRng::seed_from_u64(self.args.seed ^ ((check as u64) << 56))
    }

    /// One field at a time until each has had its turn, and then two at a time. The server accepts them all.
    async fn variations(&self, examples: &[Example]) -> Vec<Variation> {
        let (lane, mut rng) = (&self.lanes[0], self.rng(Check::Change));
        let fields = variation::fields(examples, self.manifest, &mut rng);
        let mut made: Vec<Variation> = Vec::new();
        for (turn, field) in fields.iter().cycle().take(self.args.variations).enumerate() {
            for _ in 0..TRIES {
                let is_again = turn >= fields.len();
                let other = fields.choose(&mut rng).filter(|other| is_again && !std::ptr::eq(*other, field));
                let other = other.filter(|_| rng.random_bool(0.75));
                let edits: Variation =
                    [field].into_iter().chain(other).map(|it| it.edit(is_again, &mut rng)).collect();
                let changed: Vec<Example> =
                    varied(examples, &edits).into_iter().filter(|it| !examples.contains(it)).collect();
                let mut is_valid = !changed.is_empty() && !made.contains(&edits);
                for example in &changed {
                    // Its namespace may be among the examples, and so not exist yet.
                    let tried = lane.site.apply(example, &lane.home, true).await;
                    is_valid &= tried.err().is_none_or(|error| error.is(reason::NOT_FOUND));
                }
                if is_valid {
                    made.push(edits);
                    break;
                }
            }
        }
        made
    }

    async fn vary(&mut self, examples: &[Example], variations: Vec<Variation>) -> Result<Vec<Varied>> {
        let work = async |lane: &mut Lane<'_>, variation: Variation| {
            let change = |from: &Variation, to: &Variation| Scenario {
                from: from.clone(),
                ..Scenario::new(examples, Act::Change { unseen: None, to: to.clone() })
            };
            let back = lane.judge(&change(&variation, &Vec::new())).await?;
            if back.start.sound().is_none() {
                return Ok(Varied { back, forth: None, warning: None });
            }
            let scenario = change(&Vec::new(), &variation);
            let judged = lane.judge(&scenario).await?;
            let warning = idleness(lane, examples, &variation).await?;
            Ok(Varied { back, forth: Some((scenario, judged)), warning })
        };
        spread(&mut self.lanes, variations, work, |_| false).await
    }

    /// For each child, its deletion and an edit of it.
    async fn repairs(&mut self, examples: &[Example]) -> Result<Vec<Scenario>> {
        let mut rng = self.rng(Check::Repair);
        if !self.args.wants(Check::Repair) {
            return Ok(Vec::new());
        }
        let Some(fresh) = self.lanes[0].fresh_again(examples).await? else { return Ok(Vec::new()) };
        let mut acts = Vec::new();
        for (child, item) in fresh.state.0.iter().filter(|(_, item)| item.options.is_some()) {
            // A finalizer may hold it for as long as it is in use, as with a claim that a Pod mounts.
            acts.extend((!item.has_finalizers).then(|| Act::DeleteChild(child.clone())));
            let mut paths = editable(child, item, &fresh.noise);
            paths.shuffle(&mut rng);
            paths.truncate(16);
            acts.extend((!paths.is_empty()).then(|| Act::EditChild(child.clone(), paths)));
        }
        Ok(acts.into_iter().map(|act| Scenario::new(examples, act)).collect())
    }

    /// Even a parent that never gets ready here must go cleanly.
    async fn cleanup(&mut self, all: &[Example], converging: &[Example]) -> Result<(Tally, Option<Story>)> {
        let (mut tally, mut story) = (Tally::default(), None);
        let is_needed = [Check::Cleanup, Check::Crash, Check::LostReply, Check::Missed]
            .iter()
            .any(|it| self.args.wants(*it));
        let mut sets = vec![all, converging];
        sets.dedup();
        sets.retain(|set| is_needed && set.iter().any(|example| example.is_parent(self.manifest)));
        for set in sets {
            let scenario = Scenario::new(set, Act::DeleteParents);
            let Judged { verdict, writes, .. } = self.lanes[0].judge(&scenario).await?;
            story = matches!(verdict, Verdict::Fine).then_some((scenario, writes));
            tally.add(verdict);
        }
        Ok((tally, story))
    }

    async fn play(&mut self, check: Check, mut scenarios: Vec<Scenario>, mut tally: Tally) -> Result<()> {
        if !self.args.wants(check) {
            return Ok(());
        }
        if scenarios.len() > self.args.scenarios {
            tally.note(&format!(
                "{} of {} scenarios were drawn; --scenarios allows more",
                self.args.scenarios,
                scenarios.len()
            ));
            scenarios.shuffle(&mut self.rng(check));
            scenarios.truncate(self.args.scenarios);
        }
        let work = async |lane: &mut Lane<'_>, scenario: Scenario| Ok(lane.judge(&scenario).await?.verdict);
        let verdicts =
            spread(&mut self.lanes, scenarios, work, |verdict| matches!(verdict, Verdict::Wrong(_))).await?;
        verdicts.into_iter().for_each(|verdict| tally.add(verdict));
        self.record(check, tally).await
    }

    async fn close(&mut self, check: Check, tally: Tally) -> Result<()> {
        if self.args.wants(check) { self.record(check, tally).await } else { Ok(()) }
    }

    async fn record(&mut self, check: Check, mut tally: Tally) -> Result<()> {
        let finding: Option<Finding> = tally.finding.take();
        if let Some(finding) = finding {
            tally.finding = Some(self.lanes[0].shrink(finding).await?);
        }
        self.report.add(check, tally, self.args)
    }
}

/// Gives the results in the order of the jobs, up to the first that `is_last`, however the lanes were timed.
async fn spread<'a, Job, Done>(
    lanes: &mut [Lane<'a>],
    jobs: Vec<Job>,
    work: impl AsyncFn(&mut Lane<'a>, Job) -> Result<Done>,
    is_last: impl Fn(&Done) -> bool,
) -> Result<Vec<Done>> {
    let (jobs, is_over) = (RefCell::new(jobs.into_iter().enumerate()), Cell::new(false));
    let next = || jobs.borrow_mut().next().filter(|_| !is_over.get());
    let workers = lanes.iter_mut().map(async |lane| {
        let mut results = Vec::new();
        while let Some((position, job)) = next() {
            let done = work(lane, job).await?;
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

/// Each story once for each of its writes. A status sets nothing off that an absent host could miss.
fn spoilt(stories: &[&Story], mishap: Mishap) -> Vec<Scenario> {
    let mut scenarios = Vec::new();
    for (scenario, writes) in stories {
        let mut writes: Vec<String> = writes.iter().map(describe).collect();
        // In an order that does not depend on how they raced.
        writes.sort();
        for (position, write) in writes.iter().enumerate() {
            if mishap != Mishap::Absence || !write.ends_with("/status") {
                let after = writes[..position].iter().filter(|earlier| *earlier == write).count();
                let fault = Some(Fault { mishap, write: write.clone(), after });
                scenarios.push(Scenario { fault, ..scenario.clone() });
            }
        }
    }
    scenarios
}

/// Changes that go well when they are seen, by way of another state that the host does not see.
fn unseen(changes: &[Story]) -> Vec<Scenario> {
    const MOST: usize = 3;
    let ends = changes.iter().filter_map(|(scenario, _)| match &scenario.act {
        Act::Change { to, .. } => Some((scenario, to.clone())),
        _ => None,
    });
    let ends: Vec<(&Scenario, Variation)> = ends.take(MOST).collect();
    let by_way_of = |scenario: &Scenario, unseen: &Variation, to: &Variation| Scenario {
        act: Act::Change { unseen: Some(unseen.clone()), to: to.clone() },
        ..scenario.clone()
    };
    let there_and_back = ends.first().map(|(scenario, to)| by_way_of(scenario, to, &Vec::new()));
    let onward = ends.iter().zip(ends.iter().cycle().skip(1)).filter(|(one, other)| one.1 != other.1);
    onward
        .map(|((scenario, to), (_, unseen))| by_way_of(scenario, unseen, to))
        .chain(there_and_back)
        .collect()
}

/// The fields whose edit must be undone. A password that is read back need not be, nor can `immutable`. With
/// another key, an item of a list is a new item, which the host leaves alone.
fn editable(child: &ObjectRef, item: &Item, noise: &Noise) -> Vec<Path> {
    let forces = item.options.as_ref().is_some_and(|options| options.force != Some(false));
    let is_followed = |path: &&String| forces && !item.fixed.contains(*path) && !noise.covers(child, path);
    let paths = item.fields.keys().filter(is_followed).filter_map(|path| path.parse::<Path>().ok());
    let is_plain = |path: &Path| match path.0.as_slice() {
        [.., Segment::Key(key), Segment::Field(name)] => !key.contains_key(name),
        [Segment::Field(name), ..] => name != "immutable" && name != "status",
        _ => false,
    };
    paths.filter(is_plain).collect()
}

/// Says so where a new value for one field changes nothing, or only what is never updated.
async fn idleness(
    lane: &mut Lane<'_>,
    examples: &[Example],
    variation: &Variation,
) -> Result<Option<String>> {
    let [edit] = variation.as_slice() else { return Ok(None) };
    let (plain, changed) = (lane.fresh(examples).await?, lane.fresh(&varied(examples, variation)).await?);
    let Some((plain, changed)) = plain.zip(changed).filter(|_| edit.value.is_some()) else { return Ok(None) };
    let mut differences = changed.state.differences(&plain.state);
    if differences.iter().any(|difference| plain.noise.covers(&difference.target, &difference.path)) {
        differences = plain.noise.filter(&differences);
    }
    Ok(
        match differences
            .iter()
            .all(|difference| difference.is_fixed && difference.path.starts_with(['.', '[']))
        {
            true if differences.is_empty() => Some(format!("{edit} gives the same children and status")),
            true => Some(format!("{edit} changes only what is never updated, in {}", differences[0].target)),
            false => None,
        },
    )
}
