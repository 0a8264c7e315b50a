//! Credentials, clouds and clusters without local accounts.

use std::time::Duration;

use capaso_scenarios::{
    AsoOptions, CONTROL_PLANE, Credential, IDENTITY, Manifest, Options, POOL, Setup, World,
};
use serde_json::json;

fn secret(name: &str, value: &str) -> String {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": {"clientSecret": value}}).to_string()
}

async fn world_with(flags: &[&str]) -> World {
    World::with(Setup {
        flags: flags.iter().map(|it| it.to_string()).collect(),
        ..Setup::default()
    })
    .await
}

#[tokio::test]
async fn a_mended_secret_reaches_aso_and_no_log_or_status() {
    let world = World::start().await;
    world.azure().register_client(&world.variable("AZURE_CLIENT_ID"), "right-hunter2");
    world.apply(&secret("password", "wrong-hunter2")).await;
    let principal =
        json!({"spec": {"type": "ServicePrincipal", "clientSecret": {"name": "password"}}});
    let manifest = Manifest::new(&world).edit(IDENTITY, principal);
    manifest.apply(&world).await;
    world.until_condition(CONTROL_PLANE, "aks", "Ready", |it| it.message.contains("AADSTS")).await;

    world.apply(&secret("password", "right-hunter2")).await;
    manifest.until_ready(&world).await;
    let shown = json!([world.everything().await, world.list("Event").await]).to_string();
    assert!(!shown.contains("hunter2") && !world.controller().log_tail(10_000).contains("hunter2"));

    // The source and the identity go first, as with a folder that is deleted at once.
    world.delete("Secret", "password").await;
    manifest.delete(&world).await;
    world.until_nothing_is_left(&[]).await;
}

#[tokio::test]
async fn a_changed_identity_takes_over_and_the_old_one_is_released() {
    let world = World::start().await;
    Manifest::new(&world).provision(&world).await;
    let client = world.variable("AZURE_CLIENT_ID").replacen('0', "a", 1);
    let next = Manifest::new(&world)
        .edit(IDENTITY, json!({"metadata": {"name": "next"}, "spec": {"clientID": client}}));
    next.spec(json!({"identityRef": {"name": "next"}})).apply(&world).await;
    world.until(IDENTITY, "identity", |it| it["metadata"]["finalizers"].is_null()).await;
    world.until(IDENTITY, "next", |it| it["metadata"]["finalizers"].is_array()).await;

    world.patch("MachinePool", "aks-system", json!({"spec": {"replicas": 2}})).await;
    world.until_value(&world.pool_id("system"), "/properties/count", 2).await;
    assert_eq!(world.changes().pop().unwrap().client_id, Some(client));
}

#[tokio::test]
async fn a_namespace_gets_a_secret_only_when_the_identity_and_the_operator_allow_it() {
    let world = world_with(&["--identity-secret-namespaces=${NAMESPACE_0}-vault"]).await;
    let [home, vault, private] = [
        world.unwatched_namespace("home").await,
        world.unwatched_namespace("vault").await,
        world.unwatched_namespace("private").await,
    ];
    vault.apply(&secret("password", "ours")).await;
    private.apply(&secret("password", "theirs")).await;
    let identity = json!({
        "metadata": {"namespace": home.namespace()},
        "spec": {
            "type": "ServicePrincipal",
            "clientSecret": {"name": "password", "namespace": private.namespace()},
            "allowedNamespaces": {"selector": {"matchLabels": {"tenant": "a"}}},
        },
    });
    let reference = json!({"identityRef": {"namespace": home.namespace()}});
    let manifest = Manifest::new(&world).edit(IDENTITY, identity).spec(reference);
    manifest.apply(&world).await;
    world
        .until_condition(CONTROL_PLANE, "aks", "Ready", |it| {
            it.reason == "NamespaceNotAllowedByIdentity"
        })
        .await;

    let label = json!({"metadata": {"labels": {"tenant": "a"}}});
    world.objects().patch("Namespace", "", world.namespace(), &label).await.unwrap();
    let names_the_flag =
        |it: &capaso_scenarios::Condition| it.message.contains("--identity-secret-namespaces");
    world.until_condition(CONTROL_PLANE, "aks", "Ready", names_the_flag).await;
    assert!(world.list("Secret").await.is_empty() && world.journal().is_empty());
    assert!(world.requests().iter().all(|request| request.name != "password"));

    home.patch(
        IDENTITY,
        "identity",
        json!({"spec": {"clientSecret": {"namespace": vault.namespace()}}}),
    )
    .await;
    manifest.until_ready(&world).await;
    assert_eq!(world.secret("aks-aso-secret", "AZURE_CLIENT_SECRET").await, "ours");
}

#[tokio::test]
async fn a_missing_subscription_is_named_or_taken_from_the_controller() {
    let world = World::start().await;
    Manifest::new(&world).spec(json!({"subscriptionID": null})).apply(&world).await;
    world
        .until_condition(CONTROL_PLANE, "aks", "Ready", |it| {
            it.message.starts_with("spec.subscriptionID: ")
        })
        .await;

    let world = world_with(&["--default-subscription=${AZURE_SUBSCRIPTION_ID}"]).await;
    Manifest::new(&world).spec(json!({"subscriptionID": null})).provision(&world).await;
    assert!(
        world.properties(&world.pool_id("system"))["vnetSubnetID"]
            .to_string()
            .contains(world.subscription())
    );
}

#[tokio::test]
async fn sovereign_clouds_are_reached_at_their_own_endpoints() {
    let aso = AsoOptions {
        env: vec![("ALLOW_MULTI_ENV_MANAGEMENT".into(), "true".into())],
        ..AsoOptions::default()
    };
    let own_bed = Some(Options { aso: Some(aso), ..Options::default() });
    let flags = vec!["--cloud-endpoints".into(), "--entra-tokens".into()];
    let world = World::with(Setup { flags, own_bed, ..Setup::default() }).await;
    world.apply(&secret("password", "s")).await;
    let principal =
        json!({"spec": {"type": "ServicePrincipal", "clientSecret": {"name": "password"}}});
    let clouds = [
        (
            "gov",
            "AzureUSGovernmentCloud",
            "management.usgovcloudapi.net",
            "login.microsoftonline.us",
        ),
        ("china", "AzureChinaCloud", "management.chinacloudapi.cn", "login.chinacloudapi.cn"),
    ];
    for (name, cloud, arm, entra) in clouds {
        let client = world.variable("AZURE_CLIENT_ID");
        let earlier = world.azure().tokens(&client).len();
        let manifest = Manifest::named(&world, name).edit(IDENTITY, principal.clone());
        manifest
            .spec(entra_only())
            .spec(json!({"azureEnvironment": cloud}))
            .provision(&world)
            .await;
        let calls = world.azure().journal(&world.group_id(name));
        assert!(!calls.is_empty() && calls.iter().all(|call| call.host == arm));
        let tokens = world.azure().tokens(&client).split_off(earlier);
        assert!(tokens.len() >= 2 && tokens.iter().all(|token| token.authority_host == entra));
    }
}

fn entra_only() -> serde_json::Value {
    json!({"aadProfile": {"managed": true, "adminGroupObjectIDs": ["admins"]}, "disableLocalAccounts": true})
}

#[tokio::test]
async fn without_local_accounts_a_token_is_renewed_before_it_expires() {
    let world = world_with(&["--entra-tokens"]).await;
    let client = world.variable("AZURE_CLIENT_ID");
    Manifest::new(&world).spec(entra_only()).provision(&world).await;
    assert_eq!(world.writes_after_restart().await, []);
    assert!(world.secret("aks-kubeconfig-user", "value").await.contains("kubelogin"));

    // Not even an invalid spec stops the renewal.
    world.patch(CONTROL_PLANE, "aks", json!({"spec": {"asoManagedClusterPatches": ["["]}})).await;
    world.until_condition(CONTROL_PLANE, "aks", "Ready", |it| it.reason == "InvalidSpec").await;
    world.azure().set_token_lifetime(&client, Duration::from_secs(20));
    world.delete("Secret", "aks-kubeconfig").await;
    let first = world.until("Secret", "aks-kubeconfig", |_| true).await;
    let token = world
        .azure()
        .tokens(&client)
        .into_iter()
        .rfind(|it| it.scope.starts_with("6dae42f8"))
        .unwrap();
    assert!(world.secret("aks-kubeconfig", "value").await.contains(&token.access_token));
    let renew_at = &first["metadata"]["annotations"]["capaso/renew-at"];
    world
        .until("Secret", "aks-kubeconfig", |it| {
            it["metadata"]["annotations"]["capaso/renew-at"] != *renew_at
        })
        .await;
    let next =
        world.azure().tokens(&client).into_iter().rfind(|it| it.scope == token.scope).unwrap();
    assert!(
        next.expires_at < token.expires_at + Duration::from_secs(20),
        "it was issued while the first was valid"
    );

    world.azure().set_token_lifetime(&client, Duration::from_secs(3600));
    assert_eq!(world.nodes(&world.secret("aks-kubeconfig", "value").await).await.unwrap().len(), 1);
}

#[tokio::test]
async fn without_local_accounts_or_the_flag_the_users_kubeconfig_is_used() {
    let world = World::start().await;
    let manifest = Manifest::new(&world).spec(entra_only());
    manifest.apply(&world).await;
    let ready = world
        .until_condition(CONTROL_PLANE, "aks", "Ready", |it| it.reason == "LocalAccountsDisabled")
        .await;
    assert!(
        ready.message.contains("--entra-tokens") && ready.message.contains("/aks-kubeconfig"),
        "{ready}"
    );
    world.until_ready(POOL, "aks-system").await;

    let kubeconfig =
        world.bed().workload.kubeconfig(&world.aks_id("aks", "aks"), Credential::Admin).unwrap();
    let metadata =
        json!({"name": "aks-kubeconfig", "labels": {"cluster.x-k8s.io/cluster-name": "aks"}});
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "stringData": {"value": kubeconfig}});
    world.apply_all(&[secret]).await;
    manifest.until_ready(&world).await;
    assert!(world.writes().iter().all(|write| write.name != "aks-kubeconfig"));
    assert!(
        world
            .azure()
            .tokens(&world.variable("AZURE_CLIENT_ID"))
            .iter()
            .all(|it| !it.scope.starts_with("6dae42f8"))
    );
}
