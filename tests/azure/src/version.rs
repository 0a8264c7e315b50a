//! Kubernetes versions, as AKS reads them.

use std::fmt;

use serde_json::Value;

use crate::json::text;
use crate::message::Error;

/// What a cluster gets if it asks for no version.
pub const DEFAULT: &str = "1.33";
/// The patch that a bare `major.minor` picks.
const LATEST_PATCH: u32 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub minor: u32,
    patch: u32,
}

impl Version {
    pub fn of(value: &Value) -> Option<Self> {
        Self::resolve(value, None)
    }

    /// The version meant by `wish`. A bare minor means `known`, if that is of the same minor.
    pub fn resolve(wish: &Value, known: Option<Self>) -> Option<Self> {
        let rest = text(wish).strip_prefix("1.")?;
        if let Some((minor, patch)) = rest.split_once('.') {
            return Some(Self { minor: minor.parse().ok()?, patch: patch.parse().ok()? });
        }
        let minor = rest.parse().ok()?;
        known.filter(|known| known.minor == minor).or(Some(Self { minor, patch: LATEST_PATCH }))
    }

    /// The version that a PUT asks for, if any, unless it is malformed or a downgrade.
    pub fn requested(wish: &Value, running: Option<Self>) -> Result<Option<Self>, Error> {
        if text(wish).is_empty() {
            return Ok(None);
        }
        let version = Self::resolve(wish, running).ok_or_else(|| {
            Error::new(
                400,
                "K8sVersionNotSupported",
                format!("Version {wish} is not supported in this region."),
            )
        })?;
        match running {
            Some(running) if version < running => {
                let message = format!(
                    "Downgrading Kubernetes version {running} to {version} is not allowed."
                );
                Err(Error::new(400, "OperationNotAllowed", message))
            }
            _ => Ok(Some(version)),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "1.{}.{}", self.minor, self.patch)
    }
}
