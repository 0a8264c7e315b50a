//! `capaso collect`, through the archive that a failing scenario leaves.

use std::sync::mpsc;

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_scenarios::{AZURE_MACHINE, IDENTITY, Manifest, Method, World, unpack};
use serde_json::json;

use super::assert_has;

const PASSWORD: &str = "planted-client-secret";
const SETTING: &str = "planted-protected-setting";
const FILE: &str = "planted-file-content";

#[tokio::test]
async fn a_failing_scenario_leaves_an_archive_without_secrets() {
    let (sender, planted) = mpsc::channel();
    let failure = tokio::task::LocalSet::new();
    let scenario = failure.spawn_local(async move {
        let world = World::start().await;
        world.azure().register_client(&world.variable("AZURE_CLIENT_ID"), PASSWORD);
        // While its creation is refused, a VM's object holds its bootstrap data.
        let words = format!("Neither {PASSWORD} nor {SETTING} will do");
        let _refusal = world.azure().fail(Method::PUT, &world.vm_id("shop", "first"), 400, "InvalidParameter", &words);
        let extension = json!({"name": "script", "publisher": "Microsoft.Azure.Extensions", "version": "2.1", "protectedSettings": {"script": SETTING}});
        let identity = json!({"spec": {"type": "ServicePrincipal", "clientSecret": {"name": "sp"}}});
        let manifest = Manifest::self_managed(&world, "shop").edit(IDENTITY, identity);
        world.kubectl(&["create", "secret", "generic", "sp", "--save-config", &format!("--from-literal=clientSecret={PASSWORD}")]).await;
        let files = json!({"files": [{"path": "/etc/planted", "content": FILE}]});
        world.apply_all(&[json!({"apiVersion": "bootstrap.cluster.x-k8s.io/v1beta2", "kind": "KubeadmConfig", "metadata": {"name": "config"}, "spec": files})]).await;
        manifest.control_plane_machine("first", json!({"vmExtensions": [extension]})).apply(&world).await;
        let ready = world.until_condition(AZURE_MACHINE, "first", "Ready", |it| it.message.contains("will do")).await;
        world.until_event(AZURE_MACHINE, "first", "Failed").await;
        let data = world.get("VirtualMachine", "first").await["spec"]["osProfile"]["customData"].as_str().unwrap().to_owned();
        sender.send((world.evidence(), data, world.secret("shop-kubeconfig", "value").await)).unwrap();
        assert!(ready.is_true(), "this failure is meant");
    });
    assert!(failure.run_until(scenario).await.unwrap_err().is_panic());

    let (archive, bootstrap_data, kubeconfig) = planted.try_recv().unwrap();
    let files = unpack(&archive);
    for (path, words) in [
        ("objects/AzureMachine/first.yaml", "Neither (secret) nor (secret) will do"),
        ("objects/KubeadmConfig/config.yaml", "content: (secret)"),
        ("objects/Secret/shop-aso-secret.yaml", "AZURE_CLIENT_SECRET: (secret)"),
        ("aso/VirtualMachine/first.yaml", "customData: (secret)"),
        ("events.txt", "Warning AzureMachine first: Failed"),
        ("status.txt", "InvalidParameter"),
        ("doctor.txt", "identities"),
        ("included/azure-journal.txt", "virtualMachines/first -> 400 InvalidParameter"),
        ("included/capaso.log", "InvalidParameter"),
        ("included/capaso.metrics", r#"state="failed",reason="InvalidParameter""#),
        ("included/aso.log", "InvalidParameter"),
        ("README.txt", "no pod of capaso"),
    ] {
        assert_has(
            files.get(path).unwrap_or_else(|| panic!("no {path} in {:?}", files.keys())),
            &[words],
        );
    }
    let plain = [PASSWORD, SETTING, FILE, "secret.of-the-control-plane", &kubeconfig];
    let encoded = plain.map(|it| BASE64_STANDARD.encode(it));
    for secret in
        plain.into_iter().chain(encoded.iter().map(String::as_str)).chain([&*bootstrap_data])
    {
        let holders: Vec<_> = files
            .iter()
            .filter(|(_, content)| content.contains(secret))
            .map(|(path, _)| path)
            .collect();
        assert!(holders.is_empty(), "{secret} is in {holders:?}");
    }
}
