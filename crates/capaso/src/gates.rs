//! CAPZ's feature gates.

use std::str::FromStr;

use capaso_plan::Provider;
use capaso_translate::Settings;

/// These change nothing in capaso. They are accepted because CAPZ's manifests pass them.
const WITHOUT_EFFECT: [&str; 3] = ["AKS", "AKSResourceHealth", "EdgeZone"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gates {
    machine_pool: bool,
    aso_api: bool,
    api_server_ilb: bool,
    keep_old_pool_machines: bool,
}

impl Gates {
    pub fn providers(self, settings: &Settings) -> Vec<Box<dyn Provider>> {
        let classic = self.machine_pool.then(|| capaso_translate::classic(settings));
        let aso_managed = self.aso_api.then(|| capaso_translate::aso_managed(settings));
        let settings = &self.settings(settings);
        let self_managed = capaso_translate::self_managed(settings);
        let pools = self.machine_pool.then(|| capaso_translate::machine_pools(settings));
        [classic, aso_managed, Some(self_managed), pools].into_iter().flatten().flatten().collect()
    }

    /// The settings, with those that gates decide.
    pub(crate) fn settings(self, others: &Settings) -> Settings {
        Settings {
            api_server_ilb: self.api_server_ilb,
            keep_old_pool_machines: self.keep_old_pool_machines,
            ..others.clone()
        }
    }

    /// The gate that is off, and that a kind needs.
    pub fn closed_for(self, kind: &str) -> Option<&'static str> {
        let gates = [
            ("AzureManaged", "MachinePool", self.machine_pool),
            ("AzureMachinePool", "MachinePool", self.machine_pool),
            ("AzureASOManaged", "ASOAPI", self.aso_api),
        ];
        gates.into_iter().find(|(prefix, _, on)| !on && kind.starts_with(prefix)).map(|it| it.1)
    }
}

impl Default for Gates {
    fn default() -> Self {
        Self {
            machine_pool: true,
            aso_api: true,
            api_server_ilb: false,
            keep_old_pool_machines: false,
        }
    }
}

impl FromStr for Gates {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut gates = Self::default();
        for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let (name, value) = item.split_once('=').unwrap_or((item, ""));
            let on = value.trim().to_lowercase().parse();
            let on = on.map_err(|_| format!("write {name}=true or {name}=false"))?;
            match name.trim() {
                "MachinePool" => gates.machine_pool = on,
                "ASOAPI" => gates.aso_api = on,
                "APIServerILB" => gates.api_server_ilb = on,
                "SkipMachinePoolModelReconciliation" => gates.keep_old_pool_machines = on,
                name if WITHOUT_EFFECT.contains(&name) => {}
                name => {
                    let others = WITHOUT_EFFECT.join(", ");
                    return Err(format!(
                        "{name} is no gate; there are MachinePool, ASOAPI, APIServerILB, \
                         SkipMachinePoolModelReconciliation, {others}"
                    ));
                }
            }
        }
        Ok(gates)
    }
}
