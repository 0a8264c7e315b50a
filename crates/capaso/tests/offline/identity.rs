//! From an AzureClusterIdentity to the credential Secret.

use capaso_plan::{Intent, Plan, Problem};
use capaso_translate::Settings;
use serde_json::{Value, json};

use crate::fixture::{CONTROL_PLANE, Fixture, IDENTITY};
use crate::view::{Memory, permissive, secrets_of};

fn plans(fixture: &Fixture, settings: &Settings) -> Vec<Plan> {
    Memory::of(fixture).plans(settings).into_iter().map(Result::unwrap).collect()
}

/// The data of the one credential Secret, or why there is none. Then nothing may be created.
fn credential(fixture: &Fixture, settings: &Settings) -> Result<Value, Problem> {
    let plan = plans(fixture, settings).remove(0);
    let secrets = secrets_of(&plan);
    if let Some(data) = secrets.get("shop-aso-secret") {
        assert_eq!(secrets.len(), 1);
        return Ok(json!(data));
    }
    let (_, state) = plan.conditions.into_iter().next().unwrap();
    let problem = state.unwrap_err();
    assert!(plan.entries.iter().all(|entry| entry.intent == Intent::Hold(problem.clone())));
    Err(problem)
}

fn with_ids(mut data: Value) -> Value {
    let ids = json!({
        "AZURE_SUBSCRIPTION_ID": "sub", "AZURE_TENANT_ID": "tenant", "AZURE_CLIENT_ID": "client",
    });
    json_patch::merge(&mut data, &ids);
    data
}

#[test]
fn every_type_gives_the_keys_by_which_aso_knows_it_and_no_others() {
    let cases = [
        ("workload", json!({"AUTH_MODE": "workloadidentity"})),
        ("managed", json!({"AUTH_MODE": "podidentity"})),
        ("principal", json!({"AZURE_CLIENT_SECRET": "correct-horse"})),
        ("manual", json!({"AZURE_CLIENT_SECRET": "correct-horse"})),
        (
            "certificate",
            json!({"AZURE_CLIENT_CERTIFICATE": "the-certificate",
                "AZURE_CLIENT_CERTIFICATE_PASSWORD": "battery-staple"}),
        ),
        (
            "certificate-file",
            json!({"AZURE_CLIENT_CERTIFICATE": "the content of /certificates/deployer.pem"}),
        ),
        (
            "credentials-file",
            json!({"AZURE_USER_ASSIGNED_IDENTITY_CREDENTIALS": "/mnt/credentials.json"}),
        ),
    ];
    let crd = json!(capaso_api::crd(IDENTITY).unwrap());
    let types = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/type/enum";
    let mut untried = crd.pointer(types).unwrap().as_array().unwrap().clone();
    for (name, proof) in cases {
        let fixture = Fixture::signed_in_as(name);
        assert_eq!(credential(&fixture, &permissive()), Ok(with_ids(proof)), "{name}");
        untried.retain(|it| fixture.objects(IDENTITY).all(|used| used["spec"]["type"] != *it));
    }
    assert!(untried.is_empty(), "{untried:?}");
}

#[test]
fn a_certificate_may_be_under_the_key_that_capz_itself_reads() {
    let fixture = Fixture::signed_in_as("principal")
        .with(IDENTITY, json!({"type": "ServicePrincipalCertificate"}));
    let expected = with_ids(json!({"AZURE_CLIENT_CERTIFICATE": "correct-horse"}));
    assert_eq!(credential(&fixture, &permissive()), Ok(expected));
}

#[test]
fn only_an_allowed_namespace_gets_the_secret() {
    let labels = |labels: Value| json!({"selector": {"matchLabels": labels}});
    let requiring = |key: &str, operator: &str, values: &[&str]| json!({"selector": {"matchExpressions": [{"key": key, "operator": operator, "values": values}]}});
    let forms = [
        (Value::Null, false),
        (json!({}), true),
        (json!({"list": []}), false),
        (json!({"selector": {}}), false),
        (json!({"list": [], "selector": {}}), false),
        (labels(json!({})), false),
        (json!({"list": ["other", "team"]}), true),
        (json!({"list": ["other", "tea", "*", ""]}), false),
        (labels(json!({"stage": "prod", "unit": "retail"})), true),
        (labels(json!({"stage": "prod", "unit": "other"})), false),
        (labels(json!({"kubernetes.io/metadata.name": "team"})), true),
        (requiring("stage", "In", &["test", "prod"]), true),
        (requiring("stage", "In", &["test"]), false),
        (requiring("stage", "NotIn", &["prod"]), false),
        (requiring("absent", "NotIn", &["prod"]), true),
        (requiring("stage", "Exists", &[]), true),
        (requiring("absent", "Exists", &[]), false),
        (requiring("absent", "DoesNotExist", &[]), true),
        (requiring("stage", "DoesNotExist", &[]), false),
        // Kubernetes calls these invalid.
        (requiring("stage", "NotIn", &[]), false),
        (requiring("stage", "Exists", &["prod"]), false),
        (requiring("stage", "Is", &["prod"]), false),
        // The two parts of a selector must both hold, but either it or the list is enough.
        (
            json!({"selector": {"matchLabels": {"stage": "prod"},
                "matchExpressions": [{"key": "absent", "operator": "Exists"}]}}),
            false,
        ),
        (json!({"list": ["team"], "selector": {"matchLabels": {"stage": "test"}}}), true),
        (json!({"list": ["other"], "selector": {"matchLabels": {"stage": "prod"}}}), true),
    ];
    for (form, allowed) in forms {
        let fixture =
            Fixture::signed_in_as("principal").with(IDENTITY, json!({"allowedNamespaces": form}));
        let verdict = credential(&fixture, &permissive()).map(drop).map_err(|it| it.reason);
        let expected = if allowed { Ok(()) } else { Err("NamespaceNotAllowedByIdentity") };
        assert_eq!(verdict, expected, "{form}");

        let pool = &plans(&fixture, &permissive())[1].entries[0];
        let refused = matches!(&pool.intent, Intent::Hold(why) if Err(why.reason) == expected);
        assert_eq!(refused, !allowed, "the pool, under {form}");
    }
}

#[test]
fn an_identity_elsewhere_is_judged_by_the_clusters_namespace_and_finds_its_secret_in_its_own() {
    let allowing = |namespace: &str| {
        let spec = json!({"clientSecret": {"namespace": null}, "allowedNamespaces": {"list": [namespace]}});
        let fixture = Fixture::signed_in_as("certificate")
            .patched(IDENTITY, json!({"metadata": {"namespace": "vault"}, "spec": spec}))
            .with(CONTROL_PLANE, json!({"identityRef": {"namespace": "vault"}}));
        credential(&fixture, &Settings::default())
    };
    assert_eq!(allowing("team").unwrap()["AZURE_CLIENT_CERTIFICATE"], "the-certificate");
    assert_eq!(allowing("vault").unwrap_err().reason, "NamespaceNotAllowedByIdentity");
}

#[test]
fn a_secret_in_another_namespace_needs_the_flag() {
    let listing = |namespaces: &[&str]| {
        let identity_secret_namespaces = namespaces.iter().map(|it| (*it).to_owned()).collect();
        let settings = Settings { identity_secret_namespaces, ..Settings::default() };
        credential(&Fixture::signed_in_as("certificate"), &settings)
    };
    for namespaces in [&["*"][..], &["other", "vault"]] {
        assert_eq!(listing(namespaces).unwrap()["AZURE_CLIENT_CERTIFICATE"], "the-certificate");
    }
    for namespaces in [&[][..], &["team", "other"]] {
        let message = listing(namespaces).unwrap_err().message;
        assert!(
            message.contains("add vault to capaso's --identity-secret-namespaces"),
            "{message}"
        );
    }
}

#[test]
fn what_is_missing_is_named() {
    let principal = Fixture::signed_in_as("principal");
    let cases = [
        (
            principal.with(CONTROL_PLANE, json!({"identityRef": {"name": "nobody"}})),
            "AzureClusterIdentity team/nobody does not exist",
        ),
        (
            principal.with(IDENTITY, json!({"clientSecret": {"name": "nothing"}})),
            "Secret team/nothing does not exist",
        ),
        (principal.with(IDENTITY, json!({"clientSecret": null})), "spec.clientSecret.name of "),
        (
            principal.patched("Secret", json!({"stringData": {"clientSecret": ""}})),
            "Secret team/password has no value under the key clientSecret",
        ),
        (
            principal.with(IDENTITY, json!({"type": "UserAssignedIdentityCredential"})),
            "spec.userAssignedIdentityCredentialsPath of ",
        ),
    ];
    for (fixture, words) in cases {
        let message = credential(&fixture, &permissive()).unwrap_err().message;
        assert!(message.starts_with(words), "{message}");
    }
}

#[test]
fn a_sovereign_clouds_endpoints_go_into_the_secret_only_by_opt_in() {
    let endpoints = |login: &str, manager: &str, audience: &str| {
        json!({"AZURE_AUTHORITY_HOST": login, "AZURE_RESOURCE_MANAGER_ENDPOINT": manager,
            "AZURE_RESOURCE_MANAGER_AUDIENCE": audience})
    };
    let clouds = [
        ("AzurePublicCloud", json!({})),
        (
            "AzureUSGovernmentCloud",
            endpoints(
                "https://login.microsoftonline.us/",
                "https://management.usgovcloudapi.net/",
                "https://management.core.usgovcloudapi.net/",
            ),
        ),
        (
            "AzureChinaCloud",
            endpoints(
                "https://login.chinacloudapi.cn/",
                "https://management.chinacloudapi.cn/",
                "https://management.core.chinacloudapi.cn/",
            ),
        ),
        (
            "AzureGermanCloud",
            endpoints(
                "https://login.microsoftonline.de/",
                "https://management.microsoftazure.de/",
                "https://management.core.cloudapi.de/",
            ),
        ),
    ];
    let plain = with_ids(json!({"AUTH_MODE": "workloadidentity"}));
    for (cloud, mut expected) in clouds {
        let fixture =
            Fixture::load("minimal").with(CONTROL_PLANE, json!({"azureEnvironment": cloud}));
        assert_eq!(credential(&fixture, &Settings::default()).as_ref(), Ok(&plain), "{cloud}");
        json_patch::merge(&mut expected, &plain);
        let settings = Settings { cloud_endpoints: true, ..Settings::default() };
        assert_eq!(credential(&fixture, &settings), Ok(expected), "{cloud}");
    }
}

#[test]
fn a_missing_subscription_is_the_controllers_and_reaches_every_id() {
    let fixture = Fixture::load("minimal").with(CONTROL_PLANE, json!({"subscriptionID": null}));
    assert_eq!(
        credential(&fixture, &permissive()).unwrap()["AZURE_SUBSCRIPTION_ID"],
        "default-sub"
    );
    let pool = &plans(&fixture, &permissive())[1].entries[0];
    let subnet = pool.spec["vnetSubnetReference"]["armId"].as_str().unwrap();
    assert!(subnet.starts_with("/subscriptions/default-sub/"), "{subnet}");

    let refusal = Memory::of(&fixture).plans(&Settings::default()).remove(0).err().unwrap();
    assert!(refusal.message.starts_with("spec.subscriptionID: is not set"), "{refusal:?}");
}

#[test]
fn a_fleet_in_another_subscription_gets_a_secret_of_its_own() {
    let plan = plans(&Fixture::load("control-plane"), &Settings::default()).remove(0);
    let secrets = secrets_of(&plan);
    assert_eq!(secrets.len(), 2);
    for entry in &plan.entries {
        let subscription = if entry.kind.name == "FleetsMember" { "other-sub" } else { "sub" };
        assert_eq!(
            secrets[&entry.credential]["AZURE_SUBSCRIPTION_ID"], subscription,
            "{}",
            entry.id
        );
    }
}
