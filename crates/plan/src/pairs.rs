//! Labels or annotations, in a fraction of a map's memory.

use std::collections::BTreeMap;

use capaso_aso::annotation::POLLER_TOKEN;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

/// Both are large and never read. kubectl's also repeats a Secret's data.
const UNREAD: [&str; 2] = ["kubectl.kubernetes.io/last-applied-configuration", POLLER_TOKEN];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pairs {
    /// Each key and then its value.
    text: Box<str>,
    /// Their lengths.
    lengths: Box<[(usize, usize)]>,
}

impl Pairs {
    pub fn get(&self, key: &str) -> Option<&str> {
        let mut start = 0;
        for (name, value) in &self.lengths {
            let middle = start + name;
            if *name == key.len() && self.text.get(start..middle) == Some(key) {
                return self.text.get(middle..middle + value);
            }
            start = middle + value;
        }
        None
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    /// The value as JSON, or the default if it is absent or is not that JSON.
    pub fn json<T: DeserializeOwned + Default>(&self, key: &str) -> T {
        self.get(key).and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }
}

impl<'de> Deserialize<'de> for Pairs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut pairs = BTreeMap::<String, String>::deserialize(deserializer)?;
        pairs.retain(|key, _| !UNREAD.contains(&key.as_str()));
        let words: Vec<&str> = pairs.iter().flat_map(|(key, value)| [&**key, &**value]).collect();
        let lengths = pairs.iter().map(|(key, value)| (key.len(), value.len())).collect();
        Ok(Self { text: words.concat().into(), lengths })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_and_values_stay_apart() {
        let pairs: Pairs =
            serde_json::from_str(r#"{"a": "bé", "ab": "", "c": "\u0000a"}"#).unwrap();
        let found = ["a", "ab", "c", "abé", "b", ""].map(|key| pairs.get(key));
        assert_eq!(found, [Some("bé"), Some(""), Some("\0a"), None, None, None]);
    }
}
