//! What ASO may do to a resource.

/// A reconcile policy. The order runs from the most that ASO may do to the least, so the stricter
/// of two policies is their `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Policy {
    /// PUT and DELETE.
    #[default]
    Manage,
    /// PUT only.
    Detach,
    /// GET only.
    Skip,
}

impl Policy {
    /// Reads the annotation's value.
    ///
    /// ASO takes a misspelt value for `manage`. Whoever typed one meant to protect the resource,
    /// so here it is `skip`.
    pub fn parse(value: &str) -> Self {
        match value {
            "" | "manage" => Self::Manage,
            "detach-on-delete" => Self::Detach,
            _ => Self::Skip,
        }
    }

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Manage => "manage",
            Self::Detach => "detach-on-delete",
            Self::Skip => "skip",
        }
    }
}
