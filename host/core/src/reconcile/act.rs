//! The step that asks for an action.

use std::fmt;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::contract::{Action, Step};
use crate::model::invalid::Invalid;
use crate::model::options::StepOptions;
use crate::model::sha256::Sha256;
use crate::model::strict;
use crate::model::text::cut;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Act {
    pub name: String,
    #[serde(default)]
    pub input: Value,
    #[serde(skip)]
    pub label: String,
    #[serde(skip)]
    pub repeat: bool,
}

impl Act {
    /// None for any other step.
    pub fn of(step: &Step) -> Result<Option<Self>, Invalid> {
        let Action::Extension(extension) = &step.action else { return Ok(None) };
        if extension.name != "act" {
            return Ok(None);
        }
        let act: Self = strict::from_json(&extension.arguments).map_err(|error| error.at("act"))?;
        let options: StepOptions = strict::options(step.options.as_deref())?;
        let label = options.label.unwrap_or_else(|| act.name.clone());
        Ok(Some(Self { label, repeat: options.repeat, ..act }))
    }

    /// Stored results hold this, so its value must never change.
    pub fn asked(&self) -> Sha256 {
        Sha256::of_json(json!([self.name, self.input]))
    }
}

/// Without the input, which may be secret.
impl fmt::Display for Act {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the action {}", self.name)?;
        if self.label == self.name { Ok(()) } else { write!(f, " ({})", cut(&self.label, 100)) }
    }
}
