//! The Azure clouds that `azureEnvironment` can name.

use capaso_plan::{Problem, SecretData};

pub(crate) struct Cloud {
    /// As the cloud provider knows it.
    pub name: &'static str,
    /// What the name of a public IP ends in, after the region.
    pub dns_suffix: &'static str,
    pub authority_host: &'static str,
    /// Resource Manager's endpoint and audience, where they are not ASO's default.
    resource_manager: Option<(&'static str, &'static str)>,
}

/// Resource Manager's endpoint in the cloud that `spec.azureEnvironment` names, if it names one.
pub fn resource_manager_of(environment: Option<&str>) -> Option<&'static str> {
    let sovereign = Cloud::named(environment).ok()?.resource_manager;
    Some(sovereign.map_or("https://management.azure.com/", |(endpoint, _)| endpoint))
}

impl Cloud {
    const PUBLIC: Self = Self {
        name: "AzurePublicCloud",
        dns_suffix: "cloudapp.azure.com",
        authority_host: "https://login.microsoftonline.com/",
        resource_manager: None,
    };

    /// The cloud of this name, in any case; the public one without a name.
    pub fn named(name: Option<&str>) -> Result<Self, Problem> {
        let sovereign = |name, dns_suffix, authority_host, endpoint, audience| Self {
            name,
            dns_suffix,
            authority_host,
            resource_manager: Some((endpoint, audience)),
        };
        Ok(match name.map(str::to_lowercase).as_deref() {
            Some("azureusgovernmentcloud" | "azureusgovernment") => sovereign(
                "AzureUSGovernmentCloud",
                "cloudapp.usgovcloudapi.net",
                "https://login.microsoftonline.us/",
                "https://management.usgovcloudapi.net/",
                "https://management.core.usgovcloudapi.net/",
            ),
            Some("azurechinacloud") => sovereign(
                "AzureChinaCloud",
                "cloudapp.chinacloudapi.cn",
                "https://login.chinacloudapi.cn/",
                "https://management.chinacloudapi.cn/",
                "https://management.core.chinacloudapi.cn/",
            ),
            Some("azuregermancloud") => sovereign(
                "AzureGermanCloud",
                "cloudapp.microsoftazure.de",
                "https://login.microsoftonline.de/",
                "https://management.microsoftazure.de/",
                "https://management.core.cloudapi.de/",
            ),
            None | Some("azurepubliccloud" | "azurecloud") => Self::PUBLIC,
            Some(_) => {
                let remedy = "must be AzurePublicCloud, AzureUSGovernmentCloud or AzureChinaCloud";
                return Err(Problem::invalid("spec.azureEnvironment", remedy));
            }
        })
    }

    /// The cloud that a user's own credential Secret names.
    pub fn of_credential(credential: &SecretData) -> Self {
        let host = credential.get("AZURE_AUTHORITY_HOST").map(|it| String::from_utf8_lossy(it));
        let named = |cloud: &Self| {
            host.as_ref().is_some_and(|it| {
                cloud.authority_host.trim_end_matches('/') == it.trim_end_matches('/')
            })
        };
        let sovereign =
            ["AzureUSGovernmentCloud", "AzureChinaCloud"].map(|name| Self::named(Some(name)));
        sovereign.into_iter().flatten().find(named).unwrap_or(Self::PUBLIC)
    }

    /// The cloud's keys in a credential Secret. ASO rejects a Secret that has them unless it runs
    /// with `ALLOW_MULTI_ENV_MANAGEMENT`.
    pub(super) fn endpoints(&self) -> Vec<(&'static str, &'static str)> {
        let Some((endpoint, audience)) = self.resource_manager else { return Vec::new() };
        vec![
            ("AZURE_AUTHORITY_HOST", self.authority_host),
            ("AZURE_RESOURCE_MANAGER_ENDPOINT", endpoint),
            ("AZURE_RESOURCE_MANAGER_AUDIENCE", audience),
        ]
    }
}
