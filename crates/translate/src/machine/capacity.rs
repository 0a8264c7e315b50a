//! What a Node of some size will offer, so that the autoscaler can scale a group up from zero.

use capaso_api::machine::VmSpec;
use capaso_plan::{Plan, Problem};
use serde_json::json;

use super::home::Home;
use super::is_windows;
use crate::catalogue::Architecture;

/// Adds `capacity` and `nodeInfo` to the status.
pub(crate) fn report(
    home: &Home,
    location: &str,
    spec: &VmSpec,
    plan: &mut Plan,
) -> Result<(), Problem> {
    let catalogue = home.settings.catalogue.read(home.seen.view)?;
    let size = catalogue.size(location, &spec.vm_size).unwrap_or_default();
    let is_arm = catalogue.architecture(location, &spec.vm_size) == Architecture::Arm64;
    plan.status["nodeInfo"] = json!({
        "architecture": if is_arm { "arm64" } else { "amd64" },
        "operatingSystem": if is_windows(spec) { "windows" } else { "linux" },
    });
    let known = size.vcpus.zip(size.memory_mib).ok_or_else(|| {
        let message =
            format!("the catalogue lacks the size {}; {}", spec.vm_size, catalogue.remedy());
        Problem::missing("UnknownSize", message)
    });
    if let Ok((vcpus, mib)) = known {
        let memory = if mib % 1024 == 0 { format!("{}Gi", mib / 1024) } else { format!("{mib}Mi") };
        plan.status["capacity"] = json!({"cpu": vcpus.to_string(), "memory": memory});
    }
    plan.side_conditions.push(("CapacityKnown", known.map(drop)));
    Ok(())
}
