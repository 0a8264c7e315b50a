//! The annotations through which ASO and its clients talk.

/// Starts every label and annotation of ASO's.
pub const PREFIX: &str = "serviceoperator.azure.com/";
/// Holds a [`Policy`](crate::Policy).
pub const POLICY: &str = "serviceoperator.azure.com/reconcile-policy";
/// Names the credential Secret, in the object's namespace.
pub const CREDENTIAL: &str = "serviceoperator.azure.com/credential-from";
/// The ARM ID, which ASO writes when it claims the object. No proof that the resource exists.
pub const RESOURCE_ID: &str = "serviceoperator.azure.com/resource-id";
/// Present while an operation is running in Azure.
pub const POLLER_ID: &str = "serviceoperator.azure.com/poller-resume-id";
/// The state of that operation. Large, and never read by capaso.
pub const POLLER_TOKEN: &str = "serviceoperator.azure.com/poller-resume-token";
/// The generation that ASO last tried to PUT.
pub const SENT_GENERATION: &str = "serviceoperator.azure.com/latest-reconciled-generation";
/// The namespace of the ASO that took the object up. An ASO in any other leaves it alone.
pub const OPERATOR: &str = "serviceoperator.azure.com/operator-namespace";
