//! ARM IDs, and the values that Azure makes up for a resource.

use std::fmt;

use sha2::{Digest, Sha256};

/// An ARM ID or scope. It keeps its spelling, and compares without case.
#[derive(Clone, Debug)]
pub struct Id {
    text: String,
    key: String,
}

impl Id {
    pub fn new(text: &str) -> Self {
        let text = text.trim_end_matches('/');
        Self { text: text.into(), key: text.to_lowercase() }
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    fn segments(&self) -> Vec<&str> {
        self.text.split('/').skip(1).collect()
    }

    fn prefix(&self, segments: usize) -> Self {
        Self::new(&self.text.split('/').take(segments + 1).collect::<Vec<_>>().join("/"))
    }

    pub fn name(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    pub fn subscription(&self) -> Self {
        self.prefix(2)
    }

    pub fn group(&self) -> Self {
        self.prefix(4)
    }

    /// The resource directly in the group that this one is, or is under.
    pub fn top_level(&self) -> Self {
        self.prefix(8)
    }

    pub fn is_group(&self) -> bool {
        self.is_resource() && self.segments().len() == 4
    }

    /// Whether this names a group, one resource in a group, or one directly in a subscription.
    pub fn is_resource(&self) -> bool {
        match self.key.split('/').collect::<Vec<_>>().as_slice() {
            ["", "subscriptions", _, "resourcegroups", _]
            | ["", "subscriptions", _, "providers", _, _, _] => true,
            ["", "subscriptions", _, "resourcegroups", _, "providers", _, _, _, below @ ..] => {
                below.len() % 2 == 0
            }
            _ => false,
        }
    }

    /// What this lies directly under. For an action, that is the resource acted on.
    pub fn parent(&self) -> Self {
        let segments = self.segments();
        let own = match segments.as_slice() {
            all if all.len() % 2 == 1 => 1,
            [.., providers, _, _, _] if providers.eq_ignore_ascii_case("providers") => 4,
            _ => 2,
        };
        self.prefix(segments.len().saturating_sub(own))
    }

    pub fn child(&self, collection: &str, name: &str) -> Self {
        Self::new(&format!("{self}/{collection}/{name}"))
    }

    /// Such as `Microsoft.Network/virtualNetworks/subnets`.
    pub fn resource_type(&self) -> String {
        let mut path = vec!["Microsoft.Resources"];
        for pair in self.segments().chunks_exact(2).skip(1) {
            if pair[0].eq_ignore_ascii_case("providers") {
                path = vec![pair[1]];
            } else {
                path.push(pair[0]);
            }
        }
        path.join("/")
    }

    pub fn is_a(&self, resource_type: &str) -> bool {
        self.resource_type().eq_ignore_ascii_case(resource_type)
    }

    /// Whether `other` is this ID or lies below it.
    pub fn contains(&self, other: &Self) -> bool {
        other
            .key
            .strip_prefix(&self.key)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    /// Whether `other` is this ID or, if this one ends in `*`, a sibling whose name begins alike.
    pub fn matches(&self, other: &Self) -> bool {
        match self.key.strip_suffix('*') {
            Some(start) => other.key.strip_prefix(start).is_some_and(|rest| !rest.contains('/')),
            None => self == other,
        }
    }

    /// A number that looks random and is always the same for this ID and purpose.
    pub fn number(&self, purpose: &str) -> u128 {
        let digest = Sha256::digest(format!("{purpose} {}", self.key));
        digest.iter().take(16).fold(0, |number, byte| number << 8 | u128::from(*byte))
    }

    /// The same, as a GUID.
    pub fn guid(&self, purpose: &str) -> String {
        let hex = format!("{:032x}", self.number(purpose));
        [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
    }

    pub fn tenant(&self) -> String {
        self.subscription().guid("tenant")
    }
}

impl PartialEq for Id {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl fmt::Display for Id {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
