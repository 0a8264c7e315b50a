//! The requests that a pass asks for.

use serde_json::Value;

use crate::Key;

/// One request to the management cluster.
///
/// Each carries the resource version or UID that it was decided on, so a stale cache ends in a
/// conflict, never in a wrong change.
#[derive(Clone, PartialEq)]
pub struct Write {
    pub key: Key,
    pub action: Action,
}

#[derive(Clone, PartialEq)]
pub enum Action {
    /// A whole manifest.
    Create(Value),
    /// A Secret's manifest, whose data under `key` is to be a new SSH public key.
    CreateSshKey {
        secret: Value,
        key: &'static str,
    },
    /// A Secret's manifest, whose data under `key` is to be a new password.
    CreatePassword {
        secret: Value,
        key: &'static str,
    },
    /// A merge patch, at the version that is watched. For ASO that is the storage version, which
    /// works while ASO is down and leaves the version that it speaks to Azure alone.
    Merge(Value),
    /// A JSON patch that replaces the whole spec, so that what is left out goes, whoever wrote it.
    ReplaceSpec {
        version: String,
        patch: Value,
    },
    /// A JSON patch of the status subresource.
    Status(Value),
    Delete {
        uid: String,
        resource_version: String,
    },
}

impl std::fmt::Debug for Write {
    /// Leaves the body out, since it may be a Secret's.
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.action.verb(), self.key)
    }
}

impl Action {
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Create(_) | Self::CreateSshKey { .. } | Self::CreatePassword { .. } => "create",
            Self::Merge(_) | Self::ReplaceSpec { .. } => "patch",
            Self::Status(_) => "status",
            Self::Delete { .. } => "delete",
        }
    }
}

/// An event on the owner. It is published only if the write to `cause` succeeds, so a pass that
/// changes nothing says nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub cause: Key,
    pub warning: bool,
    pub reason: &'static str,
    pub message: String,
}
