//! A VM on its way into Azure.

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_scenarios::{AZURE_MACHINE, Method, Setup, WORKER_DATA, World, condition, text};
use serde_json::json;

use super::{add, cluster, puts};

#[tokio::test]
async fn bootstrap_data_is_in_the_vms_object_until_azure_has_it_and_nowhere_else() {
    let flags = vec!["--log-level=debug".to_owned()];
    let world = World::with(Setup { flags, ..Setup::default() }).await;
    cluster(&world).machine("old", json!({})).provision(&world).await;
    world.assert_silent().await;
    let earlier = std::fs::read_to_string(world.controller().log()).unwrap().len();

    let (vm, data) = (world.vm_id("shop", "win"), world.secret(WORKER_DATA, "value").await);
    let held = world.azure().hold(&vm);
    let spec =
        json!({"osDisk": {"osType": "Windows"}, "allocatePublicIP": true, "failureDomain": "2"});
    add(&world, |it| it.machine("win", spec)).await;
    let encoded = BASE64_STANDARD.encode(&data);
    world
        .until("VirtualMachine", "win", |it| it["spec"]["osProfile"]["customData"] == encoded)
        .await;
    world.until_azure(|azure| azure.get(&vm).is_some()).await;
    let password = world.secret("win-password", "password").await;
    // Azure would refuse other data, as a rotated token brings.
    world.patch("Secret", WORKER_DATA, json!({"stringData": {"value": "#cloud-config"}})).await;
    drop(held);
    world.until_joined("win").await;
    let status = &world.until_ready(AZURE_MACHINE, "win").await["status"];
    world.until_gone("Secret", "win-password").await;

    assert_eq!((world.azure().bootstrap_data(&vm), puts(&world, &vm)), (Some(data), 1));
    let addresses = status["addresses"].as_array().unwrap();
    let types: Vec<_> = addresses.iter().map(|it| text(&it["type"])).collect();
    assert_eq!(types, ["InternalDNS", "InternalIP", "ExternalIP"]);
    assert_eq!((&status["failureDomain"], &status["vmState"]), (&json!("2"), &json!("Succeeded")));

    world.assert_silent().await;
    let log = std::fs::read_to_string(world.controller().log()).unwrap();
    let mut objects = world.everything().await;
    objects.retain(|it| !text(&it["metadata"]["name"]).ends_with("-data"));
    let everything = format!("{log} {} {}", json!(objects), json!(world.list("Event").await));
    for secret in ["secret.of-", &encoded, &password, "\"customData\":\"", "\"adminPassword\":{"] {
        assert!(!everything.contains(secret), "{secret} is still to be found");
    }
    let passes = |machine: &str| {
        log[earlier..].contains(&format!("AzureMachine {}/{machine}", world.namespace()))
    };
    assert_eq!(["win", "old", "cp"].map(passes), [true, false, false], "who was reconciled");
    assert_eq!(world.writes_after_restart().await, []);
}

#[tokio::test]
async fn a_vm_that_azure_goes_on_refusing_fails_its_machine_in_azures_words() {
    let world = World::start().await;
    cluster(&world).provision(&world).await;
    let (vm, foreign) = (world.vm_id("shop", "big"), world.vm_id("shop", "taken"));
    let refusal = world.azure().fail(Method::PUT, &vm, 409, "SkuNotAvailable", "Not in this zone.");
    world.azure().seed(&foreign, json!({"location": "westus2"}));
    add(&world, |it| it.machine("big", json!({})).machine("taken", json!({}))).await;

    let in_azures_words =
        |message: &str| message.contains("SkuNotAvailable") && message.contains("Not in this zone");
    world.until_condition(AZURE_MACHINE, "big", "Ready", |it| in_azures_words(&it.message)).await;
    assert!(world.get(AZURE_MACHINE, "big").await["status"]["failureReason"].is_null());
    world.annotate(AZURE_MACHINE, "big", "capaso/creation-deadline", "3s").await;
    world
        .until("VirtualMachine", "big", |it| it["spec"]["osProfile"]["customData"].is_null())
        .await;
    world.settle().await;
    let failed = world.get(AZURE_MACHINE, "big").await;
    assert_eq!(failed["status"]["failureReason"], "CreateError");
    assert!(in_azures_words(&condition(&failed, "Ready").message), "{failed}");

    // By now its token may have run out.
    drop(refusal);
    let tries = puts(&world, &vm);
    world.annotate(AZURE_MACHINE, "big", "capaso/retry", "1").await;
    world.until_condition(AZURE_MACHINE, "taken", "Ready", |it| it.reason == "NameTaken").await;
    assert_eq!(world.writes_after_restart().await, []);
    assert_eq!(puts(&world, &vm), tries);

    for machine in ["big", "taken"] {
        world.delete("Machine", machine).await;
        world.until_gone("Machine", machine).await;
    }
    assert_eq!(world.names_in("networkInterfaces"), ["cp-nic"]);
    assert_eq!(
        (world.changes_to(&foreign).len(), world.azure().get(&foreign).is_some()),
        (0, true)
    );
}
