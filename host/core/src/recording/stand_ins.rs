//! Puts made-up values in place of the Secrets' own, wherever those appear in what a pass saw.

use std::collections::{BTreeSet, HashMap, VecDeque};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use parking_lot::Mutex;
use serde_json::Value;

use super::format::Recording;
use super::result::{self, is_secret, rewrite};
use crate::model::contract::{HostError, ObjectRef, Reply};
use crate::model::json::items;
use crate::model::kind::Kind;
use crate::model::marks::APPLIED;
use crate::model::redact::{Redactor, SHORTEST};
use crate::model::secret::{self, LAST_APPLIED};
use crate::reconcile::looks::{Body, Question};

/// A shorter text that changes with a Secret is more likely a word, such as `Ready`, than made from its value.
const SHORTEST_DERIVED: usize = 12;
const NO_KEY: &str = "00000000-0000-4000-8000-000000000000";

/// A text, and what takes its place.
type Pair = (Vec<u8>, Vec<u8>);

#[derive(Default)]
pub struct StandIns {
    secrets: BTreeSet<ObjectRef>,
    /// Equal values get the same stand-in.
    values: HashMap<Vec<u8>, String>,
    /// By their first bytes, the longest first.
    spellings: HashMap<[u8; SHORTEST], Vec<Pair>>,
    /// Hides what has no stand-in: a part of a value, an earlier value, or a spelling that is not among those.
    redactor: Mutex<Redactor>,
}

impl StandIns {
    /// For the Secrets that the pass saw, those that it `gave` to be written, and the `results` of its actions with all
    /// that those were told. `redactor` is the pass's.
    pub fn of(recording: &mut Recording, gave: &mut Value, results: &[Reply], redactor: Redactor) -> Self {
        let mut this = Self { redactor: redactor.into(), ..Self::default() };
        for body in recording.bodies() {
            let target = body.target();
            let kind = Kind::of(&target);
            this.redactor.get_mut().watch_for(&kind, &body.0);
            this.secrets.extend(kind.is_secret().then_some(target));
            secret::each(&mut body.0.value(), &mut |secret| this.learn(secret));
        }
        result::secrets(gave).into_iter().for_each(|secret| this.learn(secret));
        let stored = recording.outcomes.iter().filter(|it| it.error.is_none()).flat_map(|it| &it.reply);
        let told = recording.actions.iter().flat_map(|action| &action.probes).flat_map(|it| &it.reply);
        for reply in stored.chain(results).chain(told.filter(|reply| reply.code < 400)) {
            this.learn(&mut secret::in_reply(reply));
        }
        this
    }

    pub fn secrets(&self) -> Vec<ObjectRef> {
        self.secrets.iter().cloned().collect()
    }

    fn learn(&mut self, body: &mut Value) {
        secret::values(body, &mut |value, is_encoded| {
            let real = secret::plain(value, is_encoded);
            if real.is_empty() {
                return;
            }
            let next = format!("hidden-secret-{}", self.values.len() + 1);
            let made = self.values.entry(real.clone()).or_insert(next).clone();
            self.spell(real.clone(), &made);
            if real.len() < SHORTEST {
                return;
            }
            self.spell(BASE64.encode(&real), &BASE64.encode(&made));
            self.spell(hex::encode(&real), &hex::encode(&made));
            let escaped: String = url::form_urlencoded::byte_serialize(&real).collect();
            self.spell(escaped.replace('+', "%20"), &made);
            self.spell(escaped, &made);
            if let Ok(text) = str::from_utf8(&real) {
                let quoted = Value::from(text).to_string();
                self.spell(&quoted[1..quoted.len() - 1], &made);
                text.lines().for_each(|line| self.spell(line.trim(), &made));
            }
        });
    }

    fn spell(&mut self, real: impl Into<Vec<u8>>, made: &str) {
        let real = real.into();
        let Some(start) = real.first_chunk::<SHORTEST>() else { return };
        let pairs = self.spellings.entry(*start).or_default();
        if pairs.iter().all(|(known, _)| *known != real) {
            let position = pairs.partition_point(|(known, _)| known.len() > real.len());
            pairs.insert(position, (real, made.into()));
        }
    }

    /// Compares what a pass gave with what it gives on stand-ins. Returns whether more needs replacing.
    pub fn learn_derived(&mut self, real: &Value, made: &Value) -> bool {
        if self.values.is_empty() {
            return false;
        }
        let name = |child: &Value| format!("{} {}", child["body"]["kind"], child["body"]["metadata"]["name"]);
        let children = items(&real["desired"]).iter().zip(items(&made["desired"]));
        let alike = children.filter(|(real, made)| name(real) == name(made) && !is_secret(&real["body"]));
        let statuses = ["plan", "failure"].map(|key| (&real[key]["status"], &made[key]["status"]));
        alike.chain(statuses).fold(false, |found, (real, made)| self.compare(real, made) | found)
    }

    fn compare(&mut self, real: &Value, made: &Value) -> bool {
        match (real, made) {
            (Value::String(real), Value::String(made)) => {
                let is_derived = real.len() >= SHORTEST_DERIVED && real != made && self.text(real) != *made;
                if is_derived {
                    self.spell(real.as_str(), made);
                }
                is_derived
            }
            (Value::Array(real), Value::Array(made)) => {
                real.iter().zip(made).fold(false, |found, (real, made)| self.compare(real, made) | found)
            }
            (Value::Object(real), Value::Object(_)) => {
                real.iter().fold(false, |found, (key, real)| self.compare(real, &made[key]) | found)
            }
            _ => false,
        }
    }

    /// One sweep, so that no replacement can make another match.
    fn bytes(&self, text: &[u8]) -> Vec<u8> {
        let (mut covered, mut redactor) = (Vec::with_capacity(text.len()), self.redactor.lock());
        let (mut done, mut at) = (0, 0);
        while let Some(start) = text[at..].first_chunk::<SHORTEST>() {
            let mut pairs = self.spellings.get(start).into_iter().flatten();
            let Some((real, made)) = pairs.find(|(real, _)| text[at..].starts_with(real)) else {
                at += 1;
                continue;
            };
            covered.extend(redactor.apply_to_bytes(&text[done..at]));
            covered.extend(made);
            at += real.len();
            done = at;
        }
        covered.extend(redactor.apply_to_bytes(&text[done..]));
        covered
    }

    pub fn text(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.bytes(text.as_bytes())).into_owned()
    }

    /// The stand-in for one value of a Secret. It is as valid as the value was, so that a pass fails as it did.
    fn value(&self, real: &Value, is_encoded: bool) -> Value {
        let made = self.values.get(&secret::plain(real, is_encoded));
        match (real, made) {
            (Value::String(real), Some(made)) if is_encoded && secret::decode(real).is_some() => {
                BASE64.encode(made).into()
            }
            (Value::String(_), made) => made.cloned().unwrap_or_default().into(),
            (Value::Null, _) => Value::Null,
            _ => 0.into(),
        }
    }

    /// None where nothing in the object needs replacing. What identifies it and ties it to its parent stays.
    fn object(&self, body: &Body) -> Option<Body> {
        let real = body.0.value();
        let (mut made, mut cover) = (real.clone(), |text: &str| self.text(text));
        // The Secrets' own values are taken out while the copies are replaced.
        let mut own = VecDeque::new();
        secret::each(&mut made, &mut |found| {
            secret::values(found, &mut |value, is_encoded| {
                own.push_back(self.value(&value.take(), is_encoded))
            });
        });
        for (key, part) in made.as_object_mut()? {
            match key.as_str() {
                "apiVersion" | "kind" => {}
                "metadata" => {
                    let maps = part
                        .as_object_mut()?
                        .iter_mut()
                        .filter(|(key, _)| *key == "labels" || *key == "annotations");
                    let entries = maps.filter_map(|(_, map)| map.as_object_mut()).flatten();
                    let theirs = entries.filter(|(key, _)| !key.starts_with("homeostat.dev/"));
                    theirs.for_each(|(_, value)| rewrite(value, &mut cover));
                }
                _ => rewrite(part, &mut cover),
            }
        }
        let holds_values = is_secret(&real) || !own.is_empty();
        secret::each(&mut made, &mut |found| {
            secret::values(found, &mut |value, _| *value = own.pop_front().unwrap_or_default());
        });
        if !holds_values && made == real {
            return None;
        }
        // One holds a Secret's values, earlier ones too. Against the other, a guess at them could be checked.
        if let Some(annotations) = made.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut) {
            annotations.retain(|key, _| {
                !(key == LAST_APPLIED && holds_values || key == APPLIED && !is_secret(&real))
            });
        }
        Body::parse(&made.to_string())
    }

    fn answer(&self, reply: Option<&mut Reply>, error: Option<&mut HostError>) {
        if let Some(reply) = reply {
            (reply.body, reply.error_output) = (self.bytes(&reply.body), self.bytes(&reply.error_output));
            reply.headers.iter_mut().for_each(|header| header.value = self.text(&header.value));
        }
        if let Some(error) = error {
            error.message = self.text(&error.message);
        }
    }

    /// The probes' requests and the result stay as they are: running it again gives new ones.
    pub fn cover(&self, mut recording: Recording) -> Recording {
        recording.host.seed = [0; 32];
        // A service gives its answer again to whoever has the key.
        recording.actions.iter_mut().for_each(|action| action.key = NO_KEY.into());
        if self.values.is_empty() && self.redactor.lock().is_empty() {
            return recording;
        }
        let mut changed = BTreeSet::new();
        for body in recording.bodies() {
            if let Some(covered) = self.object(body) {
                changed.insert(covered.target());
                *body = covered;
            }
        }
        rewrite(&mut recording.config, &mut |text| self.text(text));
        let Recording { outcomes, probes, actions, reads, errors, host, .. } = &mut recording;
        outcomes.iter_mut().for_each(|it| self.answer(it.reply.as_mut(), it.error.as_mut()));
        let of_actions = actions.iter_mut().flat_map(|action| &mut action.probes);
        probes.iter_mut().chain(of_actions).for_each(|it| self.answer(it.reply.as_mut(), it.error.as_mut()));
        reads.iter_mut().chain(&mut host.lookups).for_each(|look| self.answer(None, look.error.as_mut()));
        errors.iter_mut().for_each(|error| self.answer(None, Some(error)));
        // These hold hashes of the real bodies.
        host.lookups.retain(
            |it| !matches!(&it.question, Question::DryRun { target, .. } if changed.contains(target)),
        );
        for remembered in &mut host.remembered {
            let values =
                remembered.verdict.iter().flat_map(|it| &it.drift).flat_map(|it| [&it.desired, &it.actual]);
            let tells = values.flatten().any(|value| self.text(value) != *value);
            remembered.verdict.take_if(|_| tells || changed.contains(&remembered.target));
        }
        recording
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn knowing(value: &str) -> StandIns {
        let mut stand_ins = StandIns::default();
        let mut secret = json!({"kind": "Secret", "stringData": {"password": value}});
        stand_ins.learn(&mut secret);
        stand_ins.redactor.get_mut().learn(&secret);
        stand_ins
    }

    #[test]
    fn a_secret_keeps_its_keys_and_loses_even_its_short_and_its_earlier_values() {
        let mut secret = json!({
            "apiVersion": "v1", "kind": "Secret", "data": {"pin": "Nw==", "none": "", "raw": "/wD/AP8="},
            "metadata": {"name": "s", "annotations": {LAST_APPLIED: "earlier"}},
        });
        let (mut stand_ins, body) = (StandIns::default(), Body::parse(&secret.to_string()).unwrap());
        stand_ins.learn(&mut secret);
        let covered = stand_ins.object(&body).unwrap().0.value();
        let value = |key: &str| String::from_utf8(secret::plain(&covered["data"][key], true)).unwrap();
        assert!(value("pin").starts_with("hidden-secret-") && value("raw").starts_with("hidden-secret-"));
        assert_eq!((value("none"), &covered["metadata"]["annotations"]), (String::new(), &json!({})));
    }

    #[test]
    fn an_inline_secret_gets_stand_ins_and_one_that_was_invalid_stays_so() {
        let bundle = |pin: Value, bad: &str, good: &str, annotations: Value| {
            let inline =
                json!({"kind": "Secret", "data": {"bad": bad, "good": good}, "stringData": {"pin": pin}});
            let metadata = json!({"name": "b", "annotations": annotations});
            json!({"apiVersion": "a.io/v1", "kind": "Bundle", "metadata": metadata, "spec": [inline]})
        };
        let mut real = bundle(json!(7), "n/a!", "YQ==", json!({LAST_APPLIED: "earlier"}));
        let (mut stand_ins, body) = (StandIns::default(), Body::parse(&real.to_string()).unwrap());
        secret::each(&mut real, &mut |inline| stand_ins.learn(inline));
        let expected = bundle(json!(0), "hidden-secret-1", &BASE64.encode("hidden-secret-2"), json!({}));
        assert_eq!(stand_ins.object(&body).unwrap().0.value(), expected);
    }

    #[test]
    fn a_part_of_a_value_is_hidden_and_a_stand_in_is_not() {
        assert_eq!(knowing("a long and awkward value").text("[long and awkward]"), "[(hidden)]");
        assert_eq!(knowing("secret").text("a secret"), "a hidden-secret-1");
    }

    #[test]
    fn a_hash_that_changes_with_a_secret_is_replaced_and_a_word_is_not() {
        let gave = |sum: &str, word: &str| json!({"desired": [{"body": {"kind": "Pod", "metadata": {"name": "a"}, "sum": sum, "word": word}}]});
        let mut stand_ins = knowing("swordfish");
        assert!(
            !stand_ins.learn_derived(&gave("x swordfish", "Ready"), &gave("x hidden-secret-1", "Waiting"))
        );
        assert!(
            stand_ins.learn_derived(&gave("0123456789abcdef", "Ready"), &gave("fedcba9876543210", "Waiting"))
        );
        assert_eq!(stand_ins.text("Ready 0123456789abcdef"), "Ready fedcba9876543210");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(8), ..ProptestConfig::default() })]

        #[test]
        fn no_spelling_of_a_value_is_left(value in r#"[A-Z][A-Z "\\/@+é\n]{3,20}"#, around in "[ :/x]{0,3}") {
            let escaped: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
            let quoted = json!(value).to_string();
            let spellings = [&value, &BASE64.encode(&value), &hex::encode(&value), &escaped, &quoted[1..quoted.len() - 1]];
            for spelling in spellings {
                let covered = knowing(&value).text(&format!("{around}{spelling}{around}{spelling}"));
                prop_assert!(!covered.contains(spelling), "{covered}");
            }
        }
    }
}
