//! A plugin for tests, straight on the contract, which does what a script says.
//!
//! Its manifest is `config.manifest`. `config.describe` is a list of acts to run in `describe`, and
//! `config.describeError` makes it fail with that text.
//!
//! # Where the script comes from
//!
//! Each of these replaces the keys that it has in those before it. Unknown keys are ignored.
//!
//! 1. `config.script`
//! 2. the parent's `spec`, then the JSON in its annotation `puppet/script`
//! 3. `config.override`
//! 4. in the result, `controllers.NAME`, then the phase's key: `active`, `deleting` or `deselected`
//! 5. after the reads, each entry of `when` whose `if` holds, in `desire` and again in `reconcile`:
//!    `when: [{if: {diff.0.state: missing}, steps: [..]}]`
//!
//! # The script
//!
//! ```yaml
//! # In desire, in this order:
//! reads:                      # each answer is ${reads.NAME}; a refusal is {error: {reason, message, maybeApplied}}
//!   a: {get: REF}             # the object or null
//!   b: {find: {apiVersion: v1, kind: Pod, namespace: x, labels: "a=b", options: {}}}
//!   c: {children: {apiVersion: v1, kind: Pod}}
//!   d: {probe: REQUEST}       # {code, headers: {..}, body, errorOutput}
//!   e: {get: REF, must: true} # a refusal fails the pass, with the same reason and message
//! desire: [ACT]
//! children:                   # objects in API form; a string is passed on as it is, JSON or not
//!   - {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, options: {update: create-only}}
//! # In reconcile, in this order:
//! reconcile: [ACT]
//! steps:                      # without this key: apply what is missing or drifted, delete what is surplus
//!   - {apply: REF}            # or adopt, release, delete, evict
//!   - {delete: REF, after: [0], options: {label: gone}}
//!   - {patch: {target: REF, subresource: scale, format: merge, body: {}}}   # or apply, strategic, json-patch
//!   - {call: REQUEST}
//!   - {emit: {reason: Hello, message: there, warning: false}}
//!   - {extension: {name: act, arguments: {name: order, input: {}}}}
//! converge: true              # add the default steps after `steps`
//! status: {seen: "${diff}"}   # without this key the plan has no status
//! againInMs: 500
//! finished: false             # true by default while deleting or deselected
//! planOptions: {}
//! ```
//!
//! A REF is `{apiVersion, kind, name, namespace}`. `apiVersion` is `v1` and `namespace` the parent's
//! unless given; `namespace: ""` means none. In `find`, no `namespace` means none.
//!
//! A REQUEST is one of these, with `options` beside it if need be: `{http: {method, url, headers: {..}, body}}`,
//! `{tcp: {host, port, send}}`, `{exec: {pod: REF, container, command: [..], stdin}}`, `{extension: {..}}`.
//!
//! | ACT | what it does |
//! |---|---|
//! | `{log: TEXT, level: info}` | logs; a value that is not text goes as JSON |
//! | `{stdout: TEXT}`, `{stderr: TEXT}` | prints a line |
//! | `{fail: {reason, message, retry, status, options}}` | `retry` is `backoff` (the default), `on-change` or milliseconds |
//! | `{panic: TEXT}`, `{exit: CODE}`, `{loop: true}`, `{recurse: true}` | ends the pass, or never does |
//! | `{sleepMs: N}` | sleeps in WASI |
//! | `{spin: N}` | computes for N rounds, each a few nanoseconds |
//! | `{allocateMib: N}` | fills that much memory and keeps it |
//! | `{floodLog: {lines, bytes, stdout: false}}` | logs that many lines of that size |
//! | `{returnMib: N}` | fails with a message of that size |
//! | `{manyReads: {count, get: REF}}` | repeats any read; `#` in a REF's name becomes the round's number |
//! | `{randomBytes: N}` | asks the host for that many |
//!
//! An item of `children` or `steps` with `times: N` is repeated, with `${index}` from 0.
//!
//! # Actions
//!
//! `config.actions.NAME` is a script with `reads`, `when`, `acts`, and the `result`. Its reads go in the order of their
//! names. It can name `input` and `key` too.
//!
//! # Webhooks
//!
//! `config.admit.WEBHOOK` is a script with `reads`, `when`, `acts`, and then `deny`, `patch`, `warnings` and
//! `options`. `config.convert.VERSION` has `reads`, `when`, `acts`, and the `spec` that an object has in that
//! version. Both can name `object`, and the first `request` too.
//!
//! # Values
//!
//! A string that is one `${PATH}` becomes that value, null if there is none. Within a longer string it
//! becomes text. `${text:PATH}` is always text (JSON, for a list or an object), and `${count:PATH}` a length.
//! `${plain:PATH}` decodes base64, as in a Secret's `data`.
//! A PATH has dots, as in `reads.a.data.key`, or is a JSON Pointer. It starts at one of:
//!
//! | | |
//! |---|---|
//! | `parent`, `controller`, `phase`, `config`, `reads` | |
//! | `name`, `namespace` | the parent's |
//! | `now`, `random` | from `observe`: milliseconds, and 16 bytes in hex |
//! | `wasi.now`, `wasi.random`, `wasi.env`, `wasi.readsFiles` | what the standard library sees |
//! | `outcomes` | `[{label, reply, error}]`. A reply whose body is JSON also has that as `json` |
//! | `diff` (in reconcile) | `[{apiVersion, kind, namespace, name, state, outdated, options, drift, owner, error}]` |
//! | `states` (in reconcile) | `{"ConfigMap/a": "in-sync"}` |
//!
//! A state is `in-sync`, `missing`, `drifted`, `surplus`, `terminating`, `foreign`, `blocked` or `extension`.
//! `drift` is `[{path, desired, actual, manager}]`.

mod actions;
mod acts;
#[allow(unsafe_code)]
mod bindings;
mod json;
mod scope;
mod script;
mod steps;
mod webhooks;
mod wire;

use std::cell::RefCell;

use bindings::Puppet;
use bindings::exports::homeostat::plugin::reconciler::{
    Action, Change, Child, Context, Failure, Guest, Phase, Plan, State, Step,
};
use bindings::homeostat::plugin::observe;
use json::{optional_json, parse, text};
use scope::Scope;
use script::{read_all, script, with_cases};
use serde_json::Value;

thread_local! {
    /// What `desire` read, for `reconcile`.
    static SCOPE: RefCell<Option<Scope>> = const { RefCell::new(None) };
}

impl Guest for Puppet {
    fn describe() -> Result<String, String> {
        let config = parse(&observe::config());
        acts::run(&config["describe"], &Scope::default()).map_err(|failure| failure.message)?;
        match (&config["describeError"], &config["manifest"]) {
            (Value::Null, Value::Null) => Err("config.manifest is missing".into()),
            (Value::Null, manifest) => Ok(text(manifest)),
            (error, _) => Err(text(error)),
        }
    }

    fn desire(context: Context) -> Result<Vec<Child>, Failure> {
        let mut scope = Scope::of(&context);
        let script = script(&scope);
        read_all(&script, &mut scope)?;
        let script = with_cases(script, &scope);
        acts::run(&script["desire"], &scope)?;
        let children = scope.fill_each(&script["children"]).into_iter().map(|mut body| {
            let options = body.as_object_mut().and_then(|body| body.remove("options"));
            Child { body: text(&body), options: options.as_ref().map(text) }
        });
        let children = children.collect();
        SCOPE.set(Some(scope));
        Ok(children)
    }

    fn reconcile(context: Context, diff: Vec<Change>) -> Result<Plan, Failure> {
        let mut scope = SCOPE.take().unwrap_or_else(|| Scope::of(&context));
        scope.set("diff", diff.iter().map(wire::change).collect());
        let key = |change: &Change| format!("{}/{}", change.target.kind, change.target.name);
        scope.set("states", diff.iter().map(|change| (key(change), wire::state(&change.state))).collect());
        let script = with_cases(script(&scope), &scope);
        acts::run(&script["reconcile"], &scope)?;

        let active = context.phase == Phase::Active;
        let mut steps: Vec<Step> =
            scope.fill_each(&script["steps"]).iter().map(|step| steps::step(step, &scope)).collect();
        if script["converge"].as_bool().unwrap_or(active && script["steps"].is_null()) {
            steps.extend(diff.iter().filter_map(default_step));
        }
        Ok(Plan {
            steps,
            status: optional_json(&scope.fill(&script["status"])),
            again_in_ms: script["againInMs"].as_u64(),
            finished: scope.fill(&script["finished"]).as_bool().unwrap_or(!active),
            options: optional_json(&script["planOptions"]),
        })
    }
}

fn default_step(change: &Change) -> Option<Step> {
    let held = change.options.as_deref().is_some_and(|options| parse(options)["update"] == "hold");
    let action = match change.state {
        State::Missing => Action::Apply,
        State::Drifted(_) if !held => Action::Apply,
        State::Surplus => Action::Delete,
        _ => return None,
    };
    Some(Step { action: action(change.target.clone()), after: Vec::new(), options: None })
}
