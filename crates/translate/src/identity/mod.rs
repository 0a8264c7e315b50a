//! From an AzureClusterIdentity to the credential Secret that ASO reads.

mod cloud;
mod credential;
mod namespaces;

use capaso_api::{AzureClusterIdentitySpec, ObjectReference};
use capaso_plan::{Content, Key, Kind, Observed, Problem, Secret, SecretData};
pub(crate) use cloud::Cloud;
pub use cloud::resource_manager_of;
pub(crate) use credential::{HELD_KINDS, credential_name, hold_finalizer, subscription};

use crate::fields::text;
use crate::names::is_object_name;
use crate::{Settings, kinds};

/// CAPZ's reason, on CAPZ's condition `NetworkInfrastructureReady`.
pub(crate) const NOT_ALLOWED: &str = "NamespaceNotAllowedByIdentity";

/// An identity that the owner's namespace may use.
pub(crate) struct Identity {
    pub key: Key,
    spec: AzureClusterIdentitySpec,
}

impl Identity {
    pub fn allowed(seen: &Observed, reference: &ObjectReference) -> Result<Self, Problem> {
        let name = text(&reference.name).ok_or_else(|| {
            Problem::invalid("spec.identityRef.name", "is empty; name an AzureClusterIdentity")
        })?;
        let key = kinds::IDENTITY.key(namespace(&reference.namespace, seen.namespace())?, name);
        let object = seen.view.get(&key).ok_or_else(|| {
            let message = format!("{key} does not exist; create it, or correct spec.identityRef");
            Problem::missing("IdentityNotFound", message)
        })?;
        let spec: AzureClusterIdentitySpec = object.spec()?;
        if !namespaces::allows(seen, spec.allowed_namespaces.as_ref()) {
            let message = format!(
                "{key} may not be used in namespace {}; add that to its spec.allowedNamespaces",
                seen.namespace()
            );
            // Files may lack the Namespace whose labels a selector would match.
            let undecided = spec.allowed_namespaces.is_some_and(|it| it.selector.is_some())
                && seen.view.get(&Kind::NAMESPACE.key("", seen.namespace())).is_none();
            return Err(if undecided { Problem::missing } else { Problem::failed }(
                NOT_ALLOWED,
                message,
            ));
        }
        Ok(Self { key, spec })
    }

    /// The credential Secret for one subscription.
    pub fn credential(
        &self,
        seen: &Observed,
        settings: &Settings,
        name: String,
        subscription: &str,
        cloud: &Cloud,
    ) -> Result<Secret, Problem> {
        let own_ids = [("tenantID", &self.spec.tenant_id), ("clientID", &self.spec.client_id)];
        if let Some((field, _)) = own_ids.iter().find(|(_, id)| id.trim().is_empty()) {
            return Err(self.invalid(field, "is empty, and ASO needs it; set it"));
        }
        let mut data = self.proof(seen, settings)?;
        let ids = [
            ("AZURE_SUBSCRIPTION_ID", subscription),
            ("AZURE_TENANT_ID", &self.spec.tenant_id),
            ("AZURE_CLIENT_ID", &self.spec.client_id),
        ];
        let endpoints = cloud.endpoints().into_iter().filter(|_| settings.cloud_endpoints);
        data.extend(ids.into_iter().chain(endpoints).map(|(key, it)| (key.into(), it.into())));

        let mut secret = Secret::new(name, "Opaque", Content::Data(data));
        // CAPZ knows its own Secret by this label.
        secret.labels.insert(seen.cluster_name().to_owned(), "owned".to_owned());
        Ok(secret)
    }

    /// The keys by which ASO signs in. It goes by their presence, so no empty one is written.
    fn proof(&self, seen: &Observed, settings: &Settings) -> Result<SecretData, Problem> {
        const CERTIFICATE: &str = "AZURE_CLIENT_CERTIFICATE";
        let one = |key: &str, value: &[u8]| SecretData::from([(key.to_owned(), value.to_vec())]);
        match (self.spec.r#type.as_str(), text(&self.spec.cert_path)) {
            ("WorkloadIdentity", _) => Ok(one("AUTH_MODE", b"workloadidentity")),
            ("UserAssignedMSI", _) => Ok(one("AUTH_MODE", b"podidentity")),
            ("UserAssignedIdentityCredential", _) => {
                let path =
                    text(&self.spec.user_assigned_identity_credentials_path).ok_or_else(|| {
                        self.invalid(
                            "userAssignedIdentityCredentialsPath",
                            "is empty; name the file in ASO's pod",
                        )
                    })?;
                Ok(one("AZURE_USER_ASSIGNED_IDENTITY_CREDENTIALS", path.as_bytes()))
            }
            (_, Some(path)) => {
                let certificate = seen.view.file(path).map_err(|why| {
                    let message = format!(
                        "spec.certPath of {}: {why}; see capaso's --certificate-folder",
                        self.key
                    );
                    Problem::missing("CertificateNotFound", message)
                })?;
                Ok(one(CERTIFICATE, &certificate))
            }
            ("ServicePrincipalCertificate", None) => {
                let (key, source) = self.source(seen, settings)?;
                // CAPZ reads the certificate under one name for ASO and under the other for itself.
                let certificate = value(&key, &source, "certificate")
                    .or_else(|missing| value(&key, &source, "clientSecret").map_err(|_| missing))?;
                let mut data = one(CERTIFICATE, certificate);
                if let Ok(password) = value(&key, &source, "password") {
                    data.extend(one("AZURE_CLIENT_CERTIFICATE_PASSWORD", password));
                }
                Ok(data)
            }
            (_, None) => {
                let (key, source) = self.source(seen, settings)?;
                Ok(one("AZURE_CLIENT_SECRET", value(&key, &source, "clientSecret")?))
            }
        }
    }

    /// The identity, and the Secret that it signs in with, if it has one.
    pub fn objects(&self, seen: &Observed, settings: &Settings) -> Vec<Key> {
        let reads =
            self.spec.r#type.contains("ServicePrincipal") && text(&self.spec.cert_path).is_none();
        let source = reads.then(|| self.source(seen, settings).ok()).flatten();
        std::iter::once(self.key.clone()).chain(source.map(|(key, _)| key)).collect()
    }

    /// The Secret that `spec.clientSecret` names.
    fn source(&self, seen: &Observed, settings: &Settings) -> Result<(Key, SecretData), Problem> {
        let reference = self.spec.client_secret.clone().unwrap_or_default();
        let name = text(&reference.name).filter(|name| is_object_name(name)).ok_or_else(|| {
            self.invalid("clientSecret.name", "must name the Secret that holds the credential")
        })?;
        let key = Kind::SECRET.key(namespace(&reference.namespace, &self.key.namespace)?, name);
        // Otherwise whoever may create an identity could have any Secret copied to them.
        let mut listed = settings.identity_secret_namespaces.iter();
        if key.namespace != self.key.namespace
            && !listed.any(|it| it == "*" || **it == *key.namespace)
        {
            let message = format!(
                "{key} is outside the namespace of {}; move it there, or add {} to capaso's --identity-secret-namespaces",
                self.key, key.namespace
            );
            return Err(Problem::failed("SecretNamespaceNotAllowed", message));
        }
        let data = seen.view.secret(&key).ok_or_else(|| {
            let message = format!("{key} does not exist, and {} needs it; create it", self.key);
            Problem::missing("SecretNotFound", message)
        })?;
        Ok((key, (*data).clone()))
    }

    fn invalid(&self, field: &str, remedy: &str) -> Problem {
        Problem::invalid(format!("spec.{field} of {}", self.key), remedy)
    }
}

fn value<'a>(key: &Key, data: &'a SecretData, name: &str) -> Result<&'a [u8], Problem> {
    data.get(name).map(Vec::as_slice).filter(|value| !value.is_empty()).ok_or_else(|| {
        Problem::missing(
            "SecretInvalid",
            format!("{key} has no value under the key {name}; add it"),
        )
    })
}

fn namespace<'a>(given: &'a Option<String>, default: &'a str) -> Result<&'a str, Problem> {
    let name = text(given).unwrap_or(default);
    if !is_object_name(name) {
        let remedy = format!("{name:?} is not the name of a namespace");
        return Err(Problem::invalid("spec.identityRef", remedy));
    }
    Ok(name)
}
