//! A VM's extensions: the user's, and the one that reports whether bootstrapping has succeeded.
//! They freeze, since another PUT could run them again.

use capaso_api::AzureMachineSpec;
use capaso_api::machine::VmExtension;
use capaso_aso::Outcome;
use capaso_aso::kind::VM_EXTENSION;
use capaso_plan::{Claim, Content, Entry, Intent, Kind, Observed, Problem, Secret, digest};
use serde_json::json;

use super::home::Home;
use super::is_windows;
use super::vm::{Vm, resource};
use crate::catalogue::Architecture;
use crate::names::segment;

pub(super) const KIND: Kind = Kind::aso(VM_EXTENSION);

/// Bootstrap providers write this file last. The check waits five minutes for it.
const SENTINEL: &str = "/run/cluster-api/bootstrap-success.complete";

/// The extensions, each with the condition that reports it.
fn all(home: &Home, spec: &AzureMachineSpec) -> Vec<(VmExtension, &'static str)> {
    if spec.disable_extension_operations == Some(true) {
        return Vec::new();
    }
    // No other cloud has its publisher.
    let checks =
        spec.vm.disable_vm_bootstrap_extension == Some(false) && home.cloud == "AzurePublicCloud";
    let check = checks.then(|| (bootstrap_check(is_windows(&spec.vm)), "BootstrapSucceeded"));
    spec.vm.vm_extensions.iter().map(|it| (it.clone(), "ExtensionsReady")).chain(check).collect()
}

fn bootstrap_check(windows: bool) -> VmExtension {
    let failure = "Bootstrapping did not finish: see the logs of cloud-init and the kubelet";
    let (system, command) = if windows {
        let script = format!(
            "foreach ($try in 1..60) {{ if (Test-Path '{SENTINEL}') {{ exit 0 }}; Start-Sleep 5 }}; Write-Error '{failure}'; exit 1"
        );
        ("Windows", format!("powershell.exe -Command \"{script}\""))
    } else {
        (
            "Linux",
            format!(
                "for try in $(seq 60); do [ -f {SENTINEL} ] && exit 0; sleep 5; done; echo '{failure}'; exit 1"
            ),
        )
    };
    VmExtension {
        name: format!("CAPZ.{system}.Bootstrapping"),
        publisher: "Microsoft.Azure.ContainerUpstream".to_owned(),
        version: "1.0".to_owned(),
        protected_settings: [("commandToExecute".to_owned(), command)].into(),
        ..VmExtension::default()
    }
}

fn secret_name(prefix: &str, extension: &VmExtension) -> String {
    format!("{prefix}-extension-{:.8}", digest(&[&extension.name]))
}

/// ASO takes protected settings only from a Secret.
pub(crate) fn secrets(home: &Home, spec: &AzureMachineSpec, prefix: &str) -> Vec<Secret> {
    let protected = all(home, spec).into_iter().filter(|(it, _)| !it.protected_settings.is_empty());
    let secrets = protected.map(|(extension, _)| {
        let name = secret_name(prefix, &extension);
        let data = extension.protected_settings.into_iter().map(|(key, it)| (key, it.into_bytes()));
        Secret::new(name, "Opaque", Content::Data(data.collect()))
    });
    secrets.collect()
}

/// Whether Azure refuses an extension for want of its VM. ASO would try that again for ever.
pub(super) fn misses_its_vm(seen: &Observed) -> bool {
    seen.children.iter().filter(|it| it.object.key.kind == KIND).any(
        |it| matches!(&it.outcome, Outcome::Failed { code, .. } if code == "ParentResourceNotFound"),
    )
}

pub(super) fn entries(vm: &mut Vm) -> Result<Vec<Entry>, Problem> {
    let mut entries = Vec::new();
    for (mut extension, condition) in all(vm.home, vm.spec) {
        if condition == "BootstrapSucceeded" && !is_windows(&vm.spec.vm) {
            extension.version = vm.pinned("bootstrapExtension", |vm| {
                let catalogue = vm.home.settings.catalogue.read(vm.seen.view)?;
                let architecture = catalogue.architecture(vm.order.location, &vm.spec.vm.vm_size);
                Ok(if architecture == Architecture::Arm64 { "1.1" } else { "1.0" }.to_owned())
            })?;
        }
        let name = segment(&format!("{}.vmExtensions[].name", vm.order.field), &extension.name)?;
        let secret = (!extension.protected_settings.is_empty())
            .then(|| secret_name(vm.order.secrets, &extension));
        let spec = json!({
            "location": vm.order.location,
            "publisher": extension.publisher,
            "type": name,
            "typeHandlerVersion": extension.version,
            "settings": extension.settings,
            "protectedSettings": {"name": secret},
        });
        entries.push(Entry {
            intent: Intent::Once,
            claim: Claim::Parent,
            prerequisites: vec![vm.id.clone()],
            ..resource(vm.seen, VM_EXTENSION, &vm.id.nested("extensions", name), condition, spec)
        });
    }
    Ok(entries)
}
