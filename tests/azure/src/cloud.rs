//! The host names of Azure's clouds.

pub struct Cloud {
    pub arm: &'static str,
    /// The older of the two audiences that Resource Manager accepts; the other is its own host.
    classic_audience: &'static str,
    pub authorities: &'static [&'static str],
    /// The domain of AKS's API servers.
    pub aks_domain: &'static str,
    pub public_ip_domain: &'static str,
}

impl Cloud {
    pub const PUBLIC: Self = Self {
        arm: "management.azure.com",
        classic_audience: "management.core.windows.net",
        authorities: &["login.microsoftonline.com"],
        aks_domain: "azmk8s.io",
        public_ip_domain: "cloudapp.azure.com",
    };
    const US_GOVERNMENT: Self = Self {
        arm: "management.usgovcloudapi.net",
        classic_audience: "management.core.usgovcloudapi.net",
        authorities: &["login.microsoftonline.us"],
        aks_domain: "cx.aks.containerservice.azure.us",
        public_ip_domain: "cloudapp.usgovcloudapi.net",
    };
    const CHINA: Self = Self {
        arm: "management.chinacloudapi.cn",
        classic_audience: "management.core.chinacloudapi.cn",
        authorities: &["login.chinacloudapi.cn", "login.partner.microsoftonline.cn"],
        aks_domain: "cx.prod.service.azk8s.cn",
        public_ip_domain: "cloudapp.chinacloudapi.cn",
    };
    pub const ALL: &[Self] = &[Self::PUBLIC, Self::US_GOVERNMENT, Self::CHINA];

    pub fn of_location(location: &str) -> Self {
        if location.starts_with("usgov") || location.starts_with("usdod") {
            Self::US_GOVERNMENT
        } else if location.starts_with("china") {
            Self::CHINA
        } else {
            Self::PUBLIC
        }
    }

    pub fn hosts(&self) -> impl Iterator<Item = &'static str> {
        self.authorities.iter().copied().chain([self.arm])
    }

    /// Whether a token of this scope is meant for this cloud's Resource Manager.
    pub fn is_audience(&self, scope: &str) -> bool {
        let audience = scope.trim_end_matches(".default").trim_end_matches('/');
        audience
            .strip_prefix("https://")
            .is_some_and(|host| host == self.arm || host == self.classic_audience)
    }
}
