//! Decides which values are secret, and keeps them out of all that the host says.
//!
//! It looks for pieces of them, below any escapes and encodings, so it does not matter who has cut or quoted a text.

mod decode;
mod pieces;
mod rotation;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::{Map, Value};

pub(crate) use self::pieces::SHORTEST;
use self::pieces::{PIECE, Pieces};
use crate::model::contract::{Change, Drift, Reply, State};
use crate::model::hash::hash;
use crate::model::json::strings;
use crate::model::kind::Kind;
use crate::model::object::Object;
use crate::model::secret;
use crate::model::text::cut;

/// Stands where a Secret's value was.
pub const HIDDEN: &str = "(hidden)";
/// A text is searched this far beyond the place where it is to be cut.
const MARGIN: usize = 1024;
/// The longest message that Kubernetes takes in a condition.
const MAX_MESSAGE: usize = 32 << 10;

/// What is given to a `watch_for` method is read only once there is something to say.
#[derive(Clone, Default)]
pub struct Redactor {
    unread: Vec<Source>,
    /// Each is that of one child.
    unread_drift: Vec<Vec<Drift>>,
    /// Hashes of the UIDs and resource versions of the objects that have been read.
    read: HashSet<u64>,
    /// Of objects and their namespaces. A Secret may hold one, as in a Service's address, and that does not make it secret.
    names: HashSet<Box<str>>,
    pieces: Pieces,
}

#[derive(Clone)]
enum Source {
    /// With whether it may be or hold a Secret.
    Object(Arc<Object>, bool),
    Json(String),
    SecretPatch(Value),
    /// With the texts of the config.
    Result(Value, Vec<Vec<u8>>),
}

/// Adds the values of every Secret in `value`, and in the JSON of its strings, such as kubectl's annotation.
fn collect(mut value: Value, found: &mut Vec<Vec<u8>>) {
    let embedded = strings(&value).into_iter().filter(|text| text.trim_start().starts_with(['{', '[']));
    embedded.for_each(|json| collect_in_text(json, found));
    secret::each(&mut value, &mut |secret| collect_values(secret, found));
}

fn collect_in_text(json: &str, found: &mut Vec<Vec<u8>>) {
    if secret::may_be_in(json) {
        collect(serde_json::from_str(json).unwrap_or_default(), found);
    }
}

fn collect_values(secret: &mut Value, found: &mut Vec<Vec<u8>>) {
    secret::values(secret, &mut |value, is_encoded| {
        if *value != HIDDEN {
            let plain = secret::plain(value, is_encoded);
            // Decoding a text finds this too, but for its padding and for the shortest values.
            found.push(BASE64.encode(&plain).into());
            found.push(plain);
        }
    });
}

/// Adds the parts of `texts` that are no piece of a `public` one.
fn collect_beyond(texts: Vec<&str>, public: Vec<Vec<u8>>, found: &mut Vec<Vec<u8>>) {
    let mut pieces = Pieces::default();
    pieces.extend(public.into_iter().filter(|text| text.len() >= PIECE));
    for text in texts.into_iter().filter(|text| *text != HIDDEN).map(str::as_bytes) {
        let mut is_secret = vec![true; text.len()];
        pieces.find(text, |range| is_secret[range].fill(false));
        found.extend(
            runs(&is_secret).flat_map(|part| [BASE64.encode(&text[part.clone()]).into(), text[part].into()]),
        );
    }
}

/// The value, and the forms of it that no decoding of a text would give back.
fn spellings(value: Vec<u8>) -> Vec<Vec<u8>> {
    let text = str::from_utf8(&value).unwrap_or_default();
    // Output is logged line by line.
    let lines = text.lines().map(str::trim).filter(|line| line.len() < PIECE);
    let mut spellings: Vec<Vec<u8>> = lines.map(Into::into).collect();
    // Python and JavaScript write some of these characters as if each were a byte.
    if text.contains(|c| ('\u{80}'..='\u{ff}').contains(&c)) {
        let narrow = |c: char, is_narrow: fn(char) -> bool| match u8::try_from(c) {
            Ok(byte) if is_narrow(c) => vec![byte],
            _ => c.to_string().into_bytes(),
        };
        spellings.push(text.chars().flat_map(|c| narrow(c, |_| true)).collect());
        spellings.push(text.chars().flat_map(|c| narrow(c, |c| c <= '\u{a0}' || c == '\u{ad}')).collect());
    }
    spellings.push(value);
    spellings
}

/// The ranges in which `marks` is true.
fn runs(marks: &[bool]) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    marks.chunk_by(|a, b| a == b).filter_map(move |run| {
        end += run.len();
        run[0].then(|| end - run.len()..end)
    })
}

/// True for the members of a status that are written for people, as `message` and `lastError` are.
fn is_prose(member: &str) -> bool {
    matches!(member, "message" | "error") || member.ends_with("Message") || member.ends_with("Error")
}

impl Redactor {
    /// For each object that is seen, of any kind. Of Kubernetes' own kinds, only a Secret is searched.
    pub fn watch_for(&mut self, kind: &Kind, object: &Arc<Object>) {
        self.unread.push(Source::Object(object.clone(), !kind.is_built_in() || kind.is_secret()));
    }

    /// For JSON that may be a Secret, or hold some.
    pub fn watch_for_json(&mut self, json: &str) {
        self.unread.extend(secret::may_be_in(json).then(|| Source::Json(json.into())));
    }

    pub fn watch_for_secret_patch(&mut self, patch: &Value) {
        self.unread.push(Source::SecretPatch(patch.clone()));
    }

    /// For an action's result, or the reply to a call that succeeded. What it repeats of the plugin's `config`, as a
    /// link does of a server's address, is not secret.
    pub fn watch_for_result(&mut self, reply: &Reply, config: &Value) {
        let texts = strings(config).into_iter().map(Into::into).collect();
        self.unread.push(Source::Result(secret::in_reply(reply), texts));
    }

    /// For the earlier values of Secrets, which drifted children may still hold.
    pub fn watch_for_drift(&mut self, diff: &[Change]) {
        self.unread_drift.extend(diff.iter().filter_map(|change| match &change.state {
            State::Drifted(drift) => Some(drift.clone()),
            _ => None,
        }));
    }

    /// For an object that may be a Secret, or hold some.
    pub fn learn(&mut self, object: &Value) {
        self.watch_for_json(&object.to_string());
    }

    /// Where one of an object's fields gets a secret value, what it had instead is secret too. Each change is a
    /// field's value before and after.
    pub fn learn_replaced(&mut self, changes: impl Iterator<Item = (Option<Value>, Option<Value>)>) {
        if self.is_empty() {
            return;
        }
        // A field that goes may have been renamed to one that comes.
        let (mut pairs, mut removed, mut added) = (Vec::new(), Vec::new(), Vec::new());
        for change in changes {
            match change {
                (Some(before), Some(after)) => pairs.push((before, after)),
                (Some(before), None) => removed.push(before),
                (None, after) => added.extend(after),
            }
        }
        pairs.push((removed.into(), added.into()));
        let find = |text: &str| self.spans_in_text(text);
        let earlier = pairs.iter().flat_map(|(before, after)| rotation::replaced(before, after, find));
        let earlier: Vec<_> = earlier.map(String::into_bytes).flat_map(spellings).collect();
        self.pieces.extend(earlier);
    }

    /// Reads what is unread. True where nothing is secret.
    pub(crate) fn is_empty(&mut self) -> bool {
        let mut found = Vec::new();
        for source in std::mem::take(&mut self.unread) {
            match source {
                Source::Object(object, may_hold) => {
                    self.names.extend(object.namespace().into_iter().chain([object.name()]).map(Box::from));
                    if may_hold
                        && self.read.insert(hash((object.uid(), object.resource_version())))
                        && secret::may_be_in(&object.json())
                    {
                        collect(object.value(), &mut found);
                    }
                }
                Source::Json(json) => {
                    let value: Value = serde_json::from_str(&json).unwrap_or_default();
                    self.names.extend(value["metadata"]["namespace"].as_str().map(Box::from));
                    collect(value, &mut found);
                }
                Source::SecretPatch(mut patch) => collect_values(&mut patch, &mut found),
                Source::Result(result, config) => collect_beyond(strings(&result), config, &mut found),
            }
        }
        self.pieces.extend(found.into_iter().flat_map(spellings));
        for drift in std::mem::take(&mut self.unread_drift) {
            let parse = |json: &Option<String>| serde_json::from_str(json.as_ref()?).ok();
            self.learn_replaced(drift.iter().map(|field| (parse(&field.actual), parse(&field.desired))));
        }
        self.pieces.is_empty()
    }

    /// Where `text` spells something secret. In order, and apart from each other.
    fn spans(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut is_secret = vec![false; text.len()];
        decode::each(text, &mut |decoded| {
            self.pieces.find(&decoded.bytes, |found| is_secret[decoded.origin(found)].fill(true));
        });
        runs(&is_secret).filter(|span| !self.is_name(&text[span.clone()])).collect()
    }

    /// Each holds whole characters.
    fn spans_in_text(&self, text: &str) -> Vec<Range<usize>> {
        let widen =
            |span: Range<usize>| text.floor_char_boundary(span.start)..text.ceil_char_boundary(span.end);
        self.spans(text.as_bytes()).into_iter().map(widen).collect()
    }

    /// True for a piece that has too little to hide, apart from the name of an object.
    fn is_name(&self, span: &[u8]) -> bool {
        let span = String::from_utf8_lossy(span);
        let is_it =
            |name: &str| name.contains(&*span) || (span.len() < name.len() + SHORTEST && span.contains(name));
        self.names.contains(&*span) || span.len() >= PIECE && self.names.iter().any(|name| is_it(name))
    }

    /// Applied to its own result, it adds nothing, so a message that a plugin reads back and repeats comes to rest.
    pub fn apply(&mut self, text: &str) -> String {
        match self.is_empty() {
            true => text.into(),
            false => String::from_utf8_lossy(&replace(text.as_bytes(), self.spans_in_text(text))).into(),
        }
    }

    pub fn apply_to_bytes(&mut self, bytes: &[u8]) -> Vec<u8> {
        match str::from_utf8(bytes) {
            _ if self.is_empty() => bytes.into(),
            Ok(text) => self.apply(text).into(),
            Err(_) => replace(bytes, self.spans(bytes)),
        }
    }

    /// At most `max` bytes. Only the start of a long text is searched, so the cost is bounded.
    pub fn apply_and_cut(&mut self, text: &str, max: usize) -> String {
        cut(&self.apply(&cut(text, max + MARGIN)), max)
    }

    /// Programs match on a reason, so a short secret, which may happen to be a word in it, does not hide it.
    pub fn apply_to_reason(&mut self, reason: &str) -> String {
        let tells = !self.is_empty()
            && self.spans(cut(reason, MARGIN).as_bytes()).iter().any(|span| span.len() >= PIECE);
        if tells { "Hidden".into() } else { reason.into() }
    }

    /// To each string in it.
    pub fn apply_to_value(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.apply(text),
            Value::Array(list) => list.iter_mut().for_each(|item| self.apply_to_value(item)),
            Value::Object(map) => map.values_mut().for_each(|member| self.apply_to_value(member)),
            _ => {}
        }
    }

    /// To its messages and reasons. The rest is the plugin's data, which it must get back as it was.
    pub fn apply_to_status<'a>(&mut self, status: &'a Map<String, Value>) -> Cow<'a, Map<String, Value>> {
        if self.is_empty() {
            return Cow::Borrowed(status);
        }
        let mut status = status.clone();
        status.iter_mut().for_each(|(name, member)| self.apply_to_member(name, member));
        Cow::Owned(status)
    }

    fn apply_to_member(&mut self, name: &str, value: &mut Value) {
        match value {
            Value::String(text) if name == "reason" => *text = self.apply_to_reason(text),
            Value::String(text) if is_prose(name) => *text = self.apply_and_cut(text, MAX_MESSAGE),
            Value::Array(list) => list.iter_mut().for_each(|item| self.apply_to_member(name, item)),
            Value::Object(map) => {
                map.iter_mut().for_each(|(name, member)| self.apply_to_member(name, member))
            }
            _ => {}
        }
    }
}

/// Puts [`HIDDEN`] for the spans. One that is there already takes in those that touch it.
fn replace(text: &[u8], spans: Vec<Range<usize>>) -> Vec<u8> {
    if spans.is_empty() {
        return text.into();
    }
    let marks = text.windows(HIDDEN.len()).enumerate().filter(|(_, found)| *found == HIDDEN.as_bytes());
    let mut is_hidden = vec![false; text.len()];
    marks.map(|(at, _)| at..at + HIDDEN.len()).chain(spans).for_each(|span| is_hidden[span].fill(true));
    let (mut shown, mut end) = (Vec::with_capacity(text.len()), 0);
    for span in runs(&is_hidden) {
        shown.extend([&text[end..span.start], HIDDEN.as_bytes()].concat());
        end = span.end;
    }
    shown.extend(&text[end..]);
    shown
}
