//! The bootstrap data of a VM. It is read only while the VM does not exist.

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_plan::{Kind, Plan, Problem};
use serde_json::Value;

use super::home::Ground;
use super::status;
use super::vm::Vm;
use crate::aks_node;
use crate::names::is_object_name;

/// Azure's limit, in bytes before they are encoded.
const LIMIT: usize = 65_535;

/// The VM's `customData`, which is null once it is not needed, or why nothing may be made yet.
pub(super) fn custom_data(vm: &mut Vm, plan: &mut Plan) -> Result<Value, Problem> {
    if vm.was_created || status::has_failed_creation(vm.seen) {
        return Ok(Value::Null);
    }
    // Azure refuses a second PUT with other data.
    let sent = vm.child.as_ref().filter(|it| it.is_owned()).map(|it| it.live_spec());
    if let Some(sent) = sent.as_ref().and_then(|spec| spec["osProfile"]["customData"].as_str()) {
        return Ok(sent.into());
    }
    vm.home.check_provisioned()?;

    let waiting = |message: String| Problem::waiting("WaitingForBootstrapData", message);
    let name = vm.order.bootstrap.filter(|name| is_object_name(name));
    let name = name.ok_or_else(|| waiting("waiting for the bootstrap provider".to_owned()))?;
    let key = Kind::SECRET.key(vm.seen.namespace(), name);
    let secret = vm.seen.view.secret(&key).ok_or_else(|| waiting(format!("waiting for {key}")))?;
    let data = secret.get("value").filter(|data| !data.is_empty()).ok_or_else(|| {
        Problem::missing("SecretInvalid", format!("{key} has nothing under the key value"))
    })?;

    let data = match &vm.home.ground {
        Ground::SelfManaged { .. } => data.clone(),
        Ground::Aks(_) if vm.order.control_plane => {
            let remedy = "names a control plane machine, and AKS runs the control plane itself";
            return Err(Problem::invalid("the label cluster.x-k8s.io/control-plane", remedy));
        }
        Ground::Aks(aks) => {
            let subnet = super::network_interface::subnet(vm, 0)?;
            let asked = vm.spec.vm.network_interfaces.first().and_then(|it| it.private_ip_configs);
            let addresses = asked.and_then(|it| u32::try_from(it).ok()).filter(|it| *it > 1);
            let node = aks_node::Node { subnet: &subnet, addresses };
            let joining = aks.join(vm.seen, &node, data, plan)?;
            if let Some(addresses) = joining.addresses {
                vm.pinned(super::network_interface::ADDRESSES, |_| Ok(addresses.to_string()))?;
            }
            joining.data
        }
    };
    if data.len() > LIMIT {
        let message = format!(
            "{key} comes to {} bytes, and Azure takes {LIMIT}; shorten the bootstrap configuration",
            data.len()
        );
        return Err(Problem::failed("BootstrapDataTooLarge", message));
    }
    Ok(BASE64_STANDARD.encode(data).into())
}
