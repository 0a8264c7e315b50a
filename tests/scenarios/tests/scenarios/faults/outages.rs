//! What capaso depends on fails, one thing at a time, and nothing in Azure is lost for it.

use std::time::Duration;

use capaso_bed::{ApiServerOptions, Controller, ControllerOptions, Relay};
use capaso_scenarios::{Estate, Method, Options, POOL, Setup, World, text};
use capaso_simulation::blueprint::{Family, Ground, UPGRADE};
use serde_json::json;

use super::subject::{NAME, Subject};

const AGENT_POOL: &str = "ManagedClustersAgentPool";

/// A world whose capaso goes through a relay.
async fn relayed(setup: Setup) -> (World, Relay) {
    let world = World::with(Setup { stopped: true, ..setup }).await;
    let relay = Relay::between(world.controller(), world.bed().management.server()).await.unwrap();
    world.restart_controller().await;
    (world, relay)
}

async fn running<'a>(world: &'a World, options: &[&str]) -> Subject<'a> {
    let subject = Subject::new(world, Family::Classic, Ground::Brought, options);
    subject.apply().await;
    subject.until_as_modelled().await;
    subject
}

fn deleted(world: &World) -> Vec<String> {
    let deletions = world.changes().into_iter().filter(|it| it.method == Method::DELETE);
    deletions.map(|it| it.id.rsplit('/').next().unwrap().to_owned()).collect()
}

/// They share a bed, since starting one takes longer than any of them.
#[tokio::test]
async fn the_api_server_aso_etcd_and_a_crd_fail_in_turn() {
    // With its cache, the server would go on from a version that etcd has forgotten.
    let api_server =
        ApiServerOptions { flags: vec!["--watch-cache=false".into()], ..Default::default() };
    let own_bed = Some(Options { api_server, ..Options::default() });
    let (world, relay) = relayed(Setup { own_bed, ..Setup::default() }).await;
    let management = &world.bed().management;
    let mut subject = running(&world, &["apps", "flux"]).await;
    let process = world.controller().id();

    subject.toggle(UPGRADE).await;
    management.server().restart().await.unwrap();
    subject.until_as_modelled().await;

    management.stop_aso().unwrap();
    subject.toggle("scale").await;
    world.until_condition(POOL, "home-system", "Ready", |it| it.reason == "WriteRefused").await;
    management.restart_aso().await.unwrap();
    subject.until_as_modelled().await;

    // An edit and a deletion happen while capaso hears nothing, and etcd then forgets both.
    relay.set_cut(true);
    subject.toggle("flux").await;
    world.delete("Secret", "home-kubeconfig").await;
    let last = world.patch("Cluster", NAME, json!({"metadata": {"labels": {"seen": "no"}}})).await;
    management.server().compact(text(&last["metadata"]["resourceVersion"])).await.unwrap();
    relay.set_cut(false);
    subject.until_as_modelled().await;
    world.until("Secret", "home-kubeconfig", |_| true).await;
    let log = std::fs::read_to_string(world.controller().log()).unwrap();
    assert!(log.contains("too old"), "no watch had expired");

    // Removing a CRD deletes its objects, and ASO their resources unless they are paused.
    subject.pause().await;
    let estate = Estate::of_azure(&world).await;
    let (crd, name) =
        ("CustomResourceDefinition", "managedclustersagentpools.containerservice.azure.com");
    world.objects().delete(crd, "", name).await.unwrap();
    let gone = world
        .objects()
        .until(crd, "", |all| all.iter().all(|it| it["metadata"]["name"] != name).then_some(()));
    world.within("the CRD to go", gone).await.unwrap();
    world.set_paused(NAME, false).await;
    world.until_condition(POOL, "home-apps", "Ready", |it| it.reason == "ASOCRDMissing").await;
    management.add_aso_kind(AGENT_POOL).await.unwrap();
    world.until_ready(POOL, "home-apps").await;
    subject.until_as_modelled().await;
    estate.assert_azure_unchanged(&world);

    assert_eq!((deleted(&world), world.controller().id()), (vec!["home-flux".to_owned()], process));
    subject.toggle("apps").await;
    subject.until_as_modelled().await;
}

/// The lease is in the world's namespace, so that no other scenario competes for it.
const LEASE_RIGHTS: &str = "
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: lease}
rules: [{apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: lease}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: lease}
subjects: [{kind: ServiceAccount, namespace: capaso-system, name: capaso}]
";

fn contest(namespace: &str) -> Vec<String> {
    vec!["--leader-elect".into(), format!("--leader-election-namespace={namespace}")]
}

#[tokio::test]
async fn a_leader_that_loses_its_lease_stops_before_the_standby_writes() {
    let world =
        World::with(Setup { flags: contest("${NAMESPACE_0}"), stopped: true, ..Setup::default() })
            .await;
    let relay = Relay::between(world.controller(), world.bed().management.server()).await.unwrap();
    world.apply(LEASE_RIGHTS).await;
    world.restart_controller().await;
    let mut subject = running(&world, &[]).await;
    let options = ControllerOptions {
        namespaces: vec![world.namespace().into()],
        flags: contest(world.namespace()),
        ..Default::default()
    };
    let standby =
        Controller::start(&world.bed().management, &world.bed().cloud, options).await.unwrap();

    relay.set_cut(true);
    subject.toggle("apps").await;
    let status = world.within("the leader to give up", world.controller().until_ended()).await;
    assert!(!status.unwrap().success());
    assert!(standby.requests().unwrap().iter().all(|it| !it.is_write()));

    relay.set_cut(false);
    let writes = world.writes().len();
    world.restart_controller().await;
    subject.until_as_modelled().await;
    let has_written =
        [world.writes().len() > writes, standby.requests().unwrap().iter().any(|it| it.is_write())];
    assert_ne!(has_written[0], has_written[1], "exactly one of them leads");
    subject.delete().await;
}

#[tokio::test]
async fn throttling_by_the_api_server_and_by_azure_only_delays() {
    let (world, relay) = relayed(Setup::default()).await;
    let subject = Subject::new(&world, Family::Classic, Ground::Brought, &["apps"]);
    relay.throttle(4);
    let cluster = world.aks_id(NAME, NAME);
    let throttle = world.azure().fail(Method::PUT, &cluster, 429, "TooManyRequests", "Slow down.");
    subject.apply().await;
    world.until_condition(POOL, "home-apps", "Ready", |it| it.message.contains("Slow down")).await;
    drop(throttle);
    subject.until_as_modelled().await;
    assert_eq!(deleted(&world), [""; 0]);
    subject.delete().await;
    assert!(relay.throttled() > 10);
}

#[tokio::test]
async fn an_expired_credential_shows_and_its_successor_finishes_the_work() {
    let world = World::start().await;
    let client = world.variable("AZURE_CLIENT_ID");
    world.azure().set_token_lifetime(&client, Duration::from_secs(5));
    let mut subject = running(&world, &["apps"]).await;

    world.azure().register_client(&client, "the-next-secret");
    let expired = async {
        while world.azure().tokens(&client).iter().any(|it| it.is_valid()) {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    };
    world.within("the tokens to expire", expired).await;
    subject.toggle("apps").await;
    world.until_condition(POOL, "home-apps", "Ready", |it| it.reason == "DeletionFailed").await;
    assert_eq!(deleted(&world), [""; 0]);

    world
        .patch(
            "Secret",
            "home-password",
            json!({"stringData": {"clientSecret": "the-next-secret"}}),
        )
        .await;
    subject.until_as_modelled().await;
    assert_eq!(deleted(&world), ["apps"]);
}

#[tokio::test]
async fn children_that_are_deleted_or_edited_by_hand_come_back() {
    let world = World::start().await;
    let subject = running(&world, &["flux"]).await;
    let (network, extension) =
        (world.get("VirtualNetwork", NAME).await, world.get("Extension", "home-flux").await);

    world.delete("Extension", "home-flux").await;
    world.delete("VirtualNetwork", NAME).await;
    world.patch(AGENT_POOL, "home-system", json!({"spec": {"count": 7}})).await;
    for old in [network, extension] {
        let (kind, metadata) = (text(&old["kind"]), &old["metadata"]);
        world
            .until(kind, text(&metadata["name"]), |it| it["metadata"]["uid"] != metadata["uid"])
            .await;
    }
    world.until(AGENT_POOL, "home-system", |it| it["spec"]["count"] == 1).await;
    subject.until_as_modelled().await;
    assert_eq!(deleted(&world), ["home-flux"]);
    subject.delete().await;
}
