//! Plays the variations: each is created, changed into the examples, and reached from them.

use anyhow::Result;
use homeostat_core::model::contract::reason;
use homeostat_core::plugin::manifest::Manifest;
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::args::Args;
use super::check::Check;
use super::evaluate::{Evaluation, ScenarioResult, evaluate};
use super::faults::Baseline;
use super::report::Tally;
use super::runner::{Runner, run_parallel};
use super::scenario::{Action, Example, Scenario, Variation, varied};
use super::state::Difference;
use super::variation;

/// How many invalid variations of a field are tried before it is skipped.
const TRIES: usize = 8;

/// What the variations have shown.
#[derive(Default)]
pub struct Varied {
    pub converge: Tally,
    pub rest: Tally,
    pub change: Tally,
    pub fields: Tally,
    /// The changes from the examples that went well.
    pub changes: Vec<Baseline>,
}

/// What became of one variation.
struct Tried {
    /// From the variation to the examples.
    back: Evaluation,
    forth: Option<Evaluation>,
    warning: Option<String>,
}

impl Varied {
    fn add(&mut self, Tried { back, forth, warning }: Tried) {
        let has_converged = back.start.converged().is_some();
        match back.result {
            ScenarioResult::Failed(found) if found.check == Check::Rest => {
                self.rest.add(ScenarioResult::Failed(found))
            }
            ScenarioResult::Failed(found) if found.check == Check::Converge => {
                self.converge.add(ScenarioResult::Failed(found))
            }
            ScenarioResult::Inconclusive(why) if !has_converged => {
                self.change.note(&format!("a variation was left out: {why}"))
            }
            ScenarioResult::Unchecked(why) if !has_converged => {
                self.change.leave_unchecked(&format!("a variation was left out: {why}"))
            }
            result => {
                self.converge.add(ScenarioResult::Passed);
                self.fields.add(ScenarioResult::Passed);
                self.change.add(result);
            }
        }
        self.fields.warnings.extend(warning);
        if let Some(Evaluation { result, baseline, .. }) = forth {
            self.changes.extend(baseline);
            self.change.add(result);
        }
    }
}

/// `converge` is the tally of the examples themselves.
pub async fn vary(
    args: &Args,
    manifest: &Manifest,
    runners: &mut [Runner<'_>],
    examples: &[Example],
    converge: Tally,
) -> Result<Varied> {
    let mut all = Varied { converge, ..Varied::default() };
    if args.wanted().iter().all(|check| matches!(check, Check::Rest | Check::Repair | Check::Cleanup)) {
        return Ok(all);
    }
    let variations = valid_variations(args, &runners[0], examples).await;
    if variations.is_empty() && args.variations > 0 {
        let why = "no example is of the plugin's own kinds, with a field to vary";
        all.change.note(why);
        all.fields.note(why);
    }
    let checks_fields = args.wants(Check::Fields) && manifest.webhooks.is_empty();
    let work = async |runner: &mut Runner<'_>, variation: Variation| {
        let change = |from: &Variation, to: &Variation| Scenario {
            from: from.clone(),
            ..Scenario::new(examples, Action::Change { unseen: None, to: to.clone() })
        };
        let back = evaluate(runner, &change(&variation, &Vec::new())).await?;
        if back.start.converged().is_none() {
            return Ok(Tried { back, forth: None, warning: None });
        }
        let forth = evaluate(runner, &change(&Vec::new(), &variation)).await?;
        let warning = match checks_fields {
            true => ineffective_field(runner, examples, &variation).await?,
            false => None,
        };
        Ok(Tried { back, forth: Some(forth), warning })
    };
    for tried in run_parallel(runners, variations, work, |_| false).await? {
        all.add(tried);
    }
    if !checks_fields {
        all.fields = Tally::skipped("a field may matter only to the plugin's webhooks");
    }
    Ok(all)
}

/// One field at a time until each has had its turn, and then two at a time. The server accepts them all.
async fn valid_variations(args: &Args, runner: &Runner<'_>, examples: &[Example]) -> Vec<Variation> {
    let mut rng = args.rng(Check::Change);
    let fields = variation::fields(examples, runner.manifest(), &mut rng);
    let mut made: Vec<Variation> = Vec::new();
    for (turn, field) in fields.iter().cycle().take(args.variations).enumerate() {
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
                let tried = runner.env.apply(example, &runner.default_ns, true).await;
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

/// A warning if a new value for one field changes nothing, or only what is never updated.
async fn ineffective_field(
    runner: &mut Runner<'_>,
    examples: &[Example],
    variation: &Variation,
) -> Result<Option<String>> {
    let Some(edit) = variation.first().filter(|edit| variation.len() == 1 && edit.value.is_some()) else {
        return Ok(None);
    };
    let plain = match runner.fresh(examples).await? {
        Some(once) if !once.is_repeated => runner.fresh_again(examples).await?,
        known => known,
    };
    let Some((plain, changed)) = plain.zip(runner.fresh(&varied(examples, variation)).await?) else {
        return Ok(None);
    };
    let differences = changed.state.differences(&plain.state);
    let effects = plain.noise.filter(&differences);
    // A field may well choose how a password is made.
    let is_resized = |difference: &Difference| {
        let size = |value: &Option<serde_json::Value>| value.as_ref().map(|value| value.to_string().len());
        size(&difference.actual) != size(&difference.expected)
    };
    let is_only_at_creation = |effect: &Difference| effect.is_fixed && effect.path.starts_with(['.', '[']);
    // Or when something expires.
    let is_rescheduled = |it: &Difference| it.time_apart().is_some_and(|apart| apart > runner.clock_spread());
    let warning = match effects.first() {
        _ if changed.outside != plain.outside => None,
        None if differences.iter().any(|it| is_resized(it) || is_rescheduled(it)) => None,
        None => Some(format!("{edit} gives the same children and status")),
        Some(first) if effects.iter().all(is_only_at_creation) => {
            Some(format!("{edit} changes only what is never updated, in {}", first.target))
        }
        Some(_) => None,
    };
    Ok(warning.map(|warning| runner.redactor.apply(&warning)))
}
