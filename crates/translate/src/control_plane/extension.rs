//! Cluster extensions.

use capaso_api::Extension;
use capaso_aso::kind::EXTENSION;
use capaso_plan::{Entry, Plan, Problem};
use serde_json::json;

use super::site::Site;
use crate::fields::{text, without_empty_text};
use crate::names::{normalize, segment};

const CONDITION: &str = "AKSExtensionsReady";

pub(super) fn entries(site: &Site, plan: &mut Plan) -> Result<Vec<Entry>, Problem> {
    plan.conditions.push((CONDITION, Ok(())));
    let entries = site.spec.extensions.iter().enumerate().map(|(index, extension)| {
        segment(&format!("spec.extensions[{index}].name"), &extension.name)?;
        Ok(entry(site, extension))
    });
    entries.collect()
}

fn entry(site: &Site, extension: &Extension) -> Entry {
    let plan = extension.plan.as_ref().map(|plan| {
        let default_name =
            text(&plan.product).map(|product| format!("{}-{product}", site.id.name()));
        json!({
            "name": text(&plan.name).or(default_name.as_deref()),
            "product": plan.product,
            "publisher": plan.publisher,
            "version": plan.version,
            "promotionCode": plan.promotion_code,
        })
    });
    let scope = extension.scope.as_ref().map(|scope| match scope.scope_type.as_str() {
        "Namespace" => json!({"namespace": {"targetNamespace": scope.target_namespace}}),
        _ => json!({"cluster": {"releaseNamespace": scope.release_namespace}}),
    });
    let mut spec = without_empty_text(json!({
        "owner": {"armId": site.id.as_str()},
        "extensionType": extension.extension_type,
        "autoUpgradeMinorVersion": extension.auto_upgrade_minor_version,
        "releaseTrain": extension.release_train,
        "version": extension.version,
        "plan": plan,
        "scope": scope,
        "identity": {"type": extension.identity},
        "aksAssignedIdentity": {"type": extension.aks_assigned_identity_type},
    }));
    spec["configurationSettings"] = json!(extension.configuration_settings);

    let id = site.id.resource("Microsoft.KubernetesConfiguration/extensions", &extension.name);
    Entry {
        prerequisites: vec![site.id.clone()],
        condition: CONDITION,
        ..Entry::new(EXTENSION, normalize(&extension.name), id, spec)
    }
}
