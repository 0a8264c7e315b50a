//! What an ASO object's `Ready` condition means.

use serde::Deserialize;

/// Makes a credential's name one that ASO refuses, since it holds a slash.
const BLOCKED: &str = "capaso/";
/// What ASO says of such a name.
const BLOCKED_MESSAGE: &str = "cannot contain '/'";

/// A `credential-from` value that stops ASO from calling Azure, and still holds the real name.
///
/// ASO reconciles at once on any change of that annotation, so blocking and unblocking it is also
/// the one way to ask for a retry that works under every policy and during a deletion.
pub fn block_credential(name: &str) -> String {
    format!("{BLOCKED}{}", unblock_credential(name))
}

/// The Secret's name in a `credential-from` value, blocked or not.
pub fn unblock_credential(value: &str) -> &str {
    value.strip_prefix(BLOCKED).unwrap_or(value)
}

/// The part of a status that every ASO kind has.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Report {
    id: Option<String>,
    conditions: Vec<Condition>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Condition {
    r#type: String,
    status: String,
    severity: String,
    reason: String,
    message: String,
    observed_generation: i64,
}

/// How ASO's last attempt at an object's current generation ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It has not begun, or not ended.
    Pending,
    /// Under `skip` this says only that the resource exists.
    Succeeded,
    /// A definite 404 under `skip`.
    NotFound,
    /// `code` is Azure's error code, or one of ASO's own.
    Failed { code: String, message: String },
}

impl Report {
    fn ready(&self) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.r#type == "Ready")
    }

    /// Whether ASO has said nothing yet, as on a new or newly moved object.
    pub fn is_blank(&self) -> bool {
        self.id.is_none() && self.ready().is_none()
    }

    /// Whether the status describes a resource in Azure. One that has vanished keeps its fields.
    pub fn exists(&self) -> bool {
        self.id.is_some()
            && self.ready().is_none_or(|ready| ready.reason != "AzureResourceNotFound")
    }

    pub fn outcome(&self, generation: i64) -> Outcome {
        let Some(ready) = self.ready().filter(|ready| ready.observed_generation >= generation)
        else {
            return Outcome::Pending;
        };
        match ready.reason.as_str() {
            _ if ready.status == "True" => Outcome::Succeeded,
            _ if ready.severity == "Info" => Outcome::Pending,
            "AzureResourceNotFound" => Outcome::NotFound,
            // Warnings in name only: ASO is waiting its turn.
            "WaitingForOwner" | "ReconciliationBlocked" => Outcome::Pending,
            // Azure takes one operation at a time, and ASO tries again by itself.
            "AnotherOperationInProgress"
            | "RetryableErrorDueToAnotherOperation"
            | "EtagMismatch" => Outcome::Pending,
            "OperationNotAllowed" if ready.message.replace('-', " ").contains("in progress") => {
                Outcome::Pending
            }
            "Failed" if ready.message.contains(BLOCKED_MESSAGE) => Outcome::Pending,
            code => Outcome::Failed { code: code.to_owned(), message: ready.message.clone() },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn report(status: &str, severity: &str, reason: &str) -> Report {
        let ready = json!({"type": "Ready", "status": status, "severity": severity,
            "reason": reason, "message": "words", "observedGeneration": 2});
        serde_json::from_value(json!({"id": "/x", "conditions": [ready]})).unwrap()
    }

    #[test]
    fn an_older_generation_says_nothing() {
        assert_eq!(report("True", "", "Succeeded").outcome(2), Outcome::Succeeded);
        assert_eq!(report("True", "", "Succeeded").outcome(3), Outcome::Pending);
    }

    #[test]
    fn a_warning_with_azures_code_is_a_failure() {
        let failed = Outcome::Failed { code: "QuotaExceeded".into(), message: "words".into() };
        assert_eq!(report("False", "Warning", "QuotaExceeded").outcome(2), failed);
        assert_eq!(report("False", "Warning", "WaitingForOwner").outcome(2), Outcome::Pending);
    }

    #[test]
    fn a_busy_resource_is_no_failure() {
        let mut busy = report("False", "Warning", "OperationNotAllowed");
        assert!(matches!(busy.outcome(2), Outcome::Failed { .. }));
        busy.conditions[0].message = "there's an in-progress update operation".into();
        assert_eq!(busy.outcome(2), Outcome::Pending);
    }

    #[test]
    fn stale_fields_do_not_make_a_missing_resource_exist() {
        assert!(!report("False", "Warning", "AzureResourceNotFound").exists());
        assert!(report("False", "Warning", "QuotaExceeded").exists());
    }
}
