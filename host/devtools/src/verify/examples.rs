//! Reads a project's examples, and refuses those that are unsafe to apply.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use homeostat_core::model::kind::Kind;
use homeostat_core::model::marks;
use homeostat_core::plugin::manifest::{Manifest, Owns};

use super::args::Args;
use super::scenario::Example;
use super::snapshot::{built_in, is_crd};
use crate::files::documents;
use crate::outside::{Expansion, Server};

/// An object of one of these kinds tells the API server to connect to somewhere.
const OUTBOUND_KINDS: [&str; 3] =
    ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "APIService"];

/// In the order of their files, as `dev` applies them, but with namespaces first.
pub fn read(args: &Args, expansion: Expansion) -> Result<Vec<Example>> {
    let folder = args.examples();
    ensure!(args.dir.is_dir(), "{} is not a folder. Name the folder of a plugin project", args.dir.display());
    let files = if folder.is_dir() { documents::files_in(&folder, 0)? } else { Vec::new() };
    let mut examples = Vec::new();
    for file in files {
        examples.extend(read_file(&file, &file.display().to_string(), expansion)?);
    }
    ensure!(
        !examples.is_empty(),
        "{} holds no objects. Put a sample of the plugin's resource there",
        folder.display()
    );
    in_order(examples)
}

/// The objects that the server has made up, and then the examples.
pub fn with_those_of(server: Option<&Server>, examples: &[Example]) -> Result<Vec<Example>> {
    let made_up = server.and_then(Server::objects);
    let made_up =
        made_up.map(|file| read_file(&file, "the server's objects.yaml", Expansion::Off)).transpose()?;
    in_order([made_up.as_deref().unwrap_or_default(), examples].concat())
}

fn read_file(file: &Path, origin: &str, expansion: Expansion) -> Result<Vec<Example>> {
    let mut examples = Vec::new();
    for (mut object, number) in
        expansion.objects(file).with_context(|| origin.to_owned())?.into_iter().zip(1..)
    {
        let target = documents::target_of(&object).with_context(|| format!("{origin}: object {number}"))?;
        marks::strip(&mut object);
        examples.push(Example { origin: origin.into(), target, object });
    }
    Ok(examples)
}

fn in_order(mut examples: Vec<Example>) -> Result<Vec<Example>> {
    for (position, Example { origin, target, .. }) in examples.iter().enumerate() {
        if let Some(other) = examples[..position].iter().find(|other| other.target == *target) {
            bail!(
                "{target} is in both {} and {origin}. All examples are applied together: rename one",
                other.origin
            );
        }
    }
    examples.sort_by_key(|example| built_in(&example.kind()) != "Namespace");
    Ok(examples)
}

/// Refuses what would have the API server send traffic to an address that is none of ours.
pub fn check_safety(manifest: &Manifest, examples: &[Example]) -> Result<()> {
    let owned = manifest.controllers.iter().flat_map(|controller| &controller.owns).map(Owns::kind);
    let converts = |example: &&Example| {
        is_crd(&example.kind()) && example.object["spec"]["conversion"]["strategy"] == "Webhook"
    };
    let outbound =
        owned.chain(examples.iter().map(Example::kind)).find(|kind| OUTBOUND_KINDS.contains(&&*kind.kind));
    match outbound.or_else(|| examples.iter().find(converts).map(Example::kind)) {
        None => Ok(()),
        Some(Kind { kind, .. }) => bail!(
            "a {kind} would have the API server connect to a webhook, and nothing runs on this control plane. \
             Leave it out of the examples, or out of the plugin's manifest by its config"
        ),
    }
}
