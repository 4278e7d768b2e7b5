//! Values that are made once, and then kept in a Secret.

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::child::{Child, ChildOptions, Update};
use crate::failure::HostError;
use crate::json::{Fields, decode, encode, print};
use crate::pass::Pass;

/// A child Secret whose values are made on first use and stay the same from then on.
///
/// The controller must own Secrets. Removing a key, or the Secret, makes a new value.
///
/// ```
/// # use homeostat_sdk::{GeneratedSecret, prelude::*};
/// # fn desire(pass: &Pass) -> Result<Vec<Child>> {
/// let mut secret = GeneratedSecret::load(pass, "db-credentials")?;
/// let password = secret.value("password", || pass.random_text(32));
/// Ok(vec![secret.into_child()])
/// # }
/// ```
pub struct GeneratedSecret {
    name: String,
    /// The `data` of the Secret, if it exists.
    stored: Option<Value>,
    data: Fields,
}

impl GeneratedSecret {
    /// Reads the child Secret of this name, which need not exist yet.
    pub fn load(pass: &Pass, name: &str) -> Result<Self, HostError> {
        let stored = pass.get_json(&pass.target::<Secret>(name))?.map(|secret| secret["data"].clone());
        Ok(Self { name: name.to_owned(), stored, data: Fields::default() })
    }

    /// The bytes under `key`, which `make` gives if there are none yet.
    pub fn value<B: Into<Vec<u8>>>(&mut self, key: &str, make: impl FnOnce() -> B) -> Vec<u8> {
        let known = self.data.0.get(key).or_else(|| self.stored.as_ref()?.get(key));
        let known = known.and_then(|text| decode(text.clone()).ok());
        let value = known.unwrap_or_else(|| ByteString(make().into()));
        self.data.set(key, encode(&value));
        value.0
    }

    /// Keeps every key that the Secret has, puts `values` over them, and says whether there is any key.
    ///
    /// `values` is a struct or a map, such as an action's result; anything else but null panics. A string is stored
    /// as it is, a null is left out, and any other member is stored as JSON.
    ///
    /// ```
    /// # use homeostat_sdk::{GeneratedSecret, prelude::*};
    /// # fn desire(pass: &Pass) -> Result<Vec<Child>> {
    /// let mut secret = GeneratedSecret::load(pass, "bucket-key")?;
    /// let has_key = secret.fill(pass.result_as::<Value>("create-bucket")?);
    /// Ok(if has_key { vec![secret.into_child()] } else { Vec::new() })
    /// # }
    /// ```
    #[track_caller]
    pub fn fill(&mut self, values: Option<impl Serialize>) -> bool {
        for (key, value) in self.stored.iter().filter_map(Value::as_object).flatten() {
            self.data.0.entry(key).or_insert_with(|| value.clone());
        }
        let values = match encode(values) {
            Value::Null => Map::new(),
            Value::Object(values) => values,
            _ => panic!("the Secret {} takes a struct or a map, which names its keys", self.name),
        };
        for (key, value) in values.into_iter().filter(|(_, value)| !value.is_null()) {
            let text = if let Value::String(text) = value { text } else { print(&value) };
            self.data.set(&key, encode(ByteString(text.into())));
        }
        !self.data.0.is_empty()
    }

    /// The Secret, with the keys from [`Self::value`] and [`Self::fill`]. `desire` must return it.
    pub fn into_child(self) -> Child {
        // A Secret that exists although this pass did not see it must keep the values that it has.
        let update = if self.stored.is_some() { Update::Apply } else { Update::CreateOnly };
        Child::of::<Secret>(&self.name, Fields::default().with("data", self.data).into())
            .options(ChildOptions::new().update(update))
    }
}
