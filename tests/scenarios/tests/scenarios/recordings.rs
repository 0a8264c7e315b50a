//! CAPZ's recorded manifests give the Azure resources that they gave with CAPZ.

mod expected;
mod self_managed;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use capaso_scenarios::{CONTROL_PLANE, Method, Setup, World, text, upstream};
use serde_json::{Value, json};

const RECORDED_SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000001";

/// Values that a simulator makes up, and that differ between CAPZ's and ours.
const MADE_UP: [&str; 10] = [
    "provisioningState",
    "fqdn",
    "privateFQDN",
    "issuerURL",
    "principalId",
    "tenantId",
    "currentKubernetesVersion",
    "currentOrchestratorVersion",
    "agentPoolProfiles",
    "managedBy",
];

/// What capaso sends on purpose and CAPZ did not, as case and end of path. Each is in
/// `docs/differences.md`.
const DELIBERATE: [(&str, &str); 2] =
    [("aks-fleet-extensions", ".plan.promotionCode"), ("aks-private-endpoints", "/bare.location")];

macro_rules! shards {
    ($($name:ident: $index:literal),*) => {$(
        #[tokio::test]
        async fn $name() {
            play_every(SHARDS, $index).await;
        }
    )*};
}
const SHARDS: usize = 6;
shards!(first: 0, second: 1, third: 2, fourth: 3, fifth: 4, sixth: 5);

/// `CAPASO_CASE` picks the cases whose names contain its value.
async fn play_every(step: usize, first: usize) {
    let Some(folder) = upstream("recordings") else { return };
    let cases = cases(&folder, "aks-");
    assert!(cases.len() >= step);
    let only = std::env::var("CAPASO_CASE").unwrap_or_default();
    let mut differences = Vec::new();
    for case in cases.iter().skip(first).step_by(step).filter(|case| case.contains(&only)) {
        differences.extend(
            play(case, &folder.join(case)).await.into_iter().map(|it| format!("{case}: {it}")),
        );
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

fn cases(folder: &Path, prefix: &str) -> Vec<String> {
    let names = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut cases: Vec<String> = names.filter(|name| name.starts_with(prefix)).collect();
    cases.sort();
    cases
}

async fn play(case: &str, folder: &Path) -> Vec<String> {
    let flags = vec!["--entra-tokens".to_owned()];
    let world =
        World::with(Setup { namespace: Some(case.to_owned()), flags, ..Setup::default() }).await;
    let subscription = world.variable("AZURE_SUBSCRIPTION_ID");
    let read = |name: &str| {
        fs::read_to_string(folder.join(name)).unwrap().replace(RECORDED_SUBSCRIPTION, &subscription)
    };
    let resources =
        |name: &str| serde_json::from_str::<BTreeMap<String, Value>>(&read(name)).unwrap();
    let notes: Value = serde_json::from_str(&read("case.json")).unwrap();

    // In this order a parent comes before its children.
    resources("existing.json").into_iter().for_each(|(id, body)| world.azure().seed(&id, body));
    let before = world.resources();
    let _approval = world.azure().approve_connections(world.subscription());
    let input = read("input.yaml")
        .replace("placeholder-certificate-and-key", &json!(certificate(case)).to_string());
    let objects = capaso_bed::manifest::parse(&input).unwrap();
    let recorded = resources("state.json");
    apply(&world, &objects, &recorded).await;

    if notes["untouched"] == true {
        world.until_condition(CONTROL_PLANE, case, "Ready", |it| it.reason == "NotAdopted").await;
        world.assert_silent().await;
        assert_eq!((world.resources(), world.changes().len()), (before, 0));
        return Vec::new();
    }
    let cluster = objects.iter().find(|it| it["kind"] == "Cluster").unwrap();
    world.until_running(text(&cluster["metadata"]["name"])).await;
    let is_ours = |it: &Value| {
        text(&it["kind"]).contains("Managed")
            && text(&it["kind"]).starts_with("Azure")
            && !text(&it["kind"]).ends_with("Template")
    };
    for object in world.everything().await.iter().filter(|it| is_ours(it)) {
        world.until_ready(text(&object["kind"]), text(&object["metadata"]["name"])).await;
    }
    world.assert_silent().await;

    if notes["outcome"] != "provisioned" {
        // CAPZ made nothing here, so there is nothing to compare with.
        return Vec::new();
    }
    let recorded = with_our_suffix(&world, cluster, &read("objects.yaml"), recorded).await;
    let random_key = input.contains("sshPublicKey: \"\"") || input.contains("sshPublicKey: ''");
    let mut differences = compare(&world, &recorded);
    differences.retain(|(path, _)| {
        let random = random_key && path.ends_with(".keyData");
        !random && !DELIBERATE.iter().any(|(name, ending)| *name == case && path.ends_with(ending))
    });
    differences.into_iter().map(|(path, what)| format!("{path}: {what}")).collect()
}

/// A ClusterClass gives the control plane a random name, which its Azure resources take.
async fn with_our_suffix(
    world: &World,
    cluster: &Value,
    recorded_objects: &str,
    recorded: BTreeMap<String, Value>,
) -> BTreeMap<String, Value> {
    if cluster["spec"]["topology"].is_null() {
        return recorded;
    }
    let objects = capaso_bed::manifest::parse(recorded_objects).unwrap();
    let theirs = objects.iter().find(|it| text(&it["kind"]).ends_with("ControlPlane")).unwrap();
    let cluster = world.get("Cluster", text(&cluster["metadata"]["name"])).await;
    let ours = text(&cluster["spec"]["controlPlaneRef"]["name"]);
    let renamed = json!(recorded).to_string().replace(text(&theirs["metadata"]["name"]), ours);
    serde_json::from_str(&renamed).unwrap()
}

/// Applies the objects. CAPZ's simulator let a pool name a subnet that did not exist; ours does not,
/// so such a subnet is added as soon as its network is there.
async fn apply(world: &World, objects: &[Value], recorded: &BTreeMap<String, Value>) {
    let named = recorded.values().filter_map(|it| it["properties"]["vnetSubnetID"].as_str());
    let missing: Vec<&str> =
        named.filter(|id| !recorded.keys().any(|it| it.eq_ignore_ascii_case(id))).collect();
    let Some((vnet, _)) = missing.first().and_then(|id| id.split_once("/subnets/")) else {
        return world.apply_all(objects).await;
    };
    let (pools, rest): (Vec<Value>, Vec<Value>) =
        objects.iter().cloned().partition(|it| it["kind"] == "MachinePool");
    world.apply_all(&rest).await;
    world.until_value(vnet, "/properties/provisioningState", "Succeeded").await;
    missing.iter().for_each(|id| {
        world.azure().seed(id, json!({"properties": {"addressPrefix": "10.250.0.0/16"}}))
    });
    world.apply_all(&pools).await;
}

/// Each recorded value must be in Azure, and each value that was sent must have been recorded.
fn compare(world: &World, recorded: &BTreeMap<String, Value>) -> Vec<(String, String)> {
    let mut differences = Vec::new();
    for (id, resource) in recorded.iter() {
        within(
            resource,
            &world.azure().get(id).unwrap_or_default(),
            id,
            "recorded",
            &mut differences,
        );
    }
    for put in world.changes().iter().filter(|call| call.method == Method::PUT) {
        let resource = recorded.iter().find(|(id, _)| id.eq_ignore_ascii_case(&put.id));
        within(
            &put.body,
            resource.map_or(&Value::Null, |it| it.1),
            &put.id,
            "sent",
            &mut differences,
        );
    }
    differences.sort();
    differences.dedup();
    differences
}

fn within(
    part: &Value,
    whole: &Value,
    path: &str,
    verb: &str,
    differences: &mut Vec<(String, String)>,
) {
    match part {
        Value::Object(fields) => {
            let compared = fields.iter().filter(|(name, field)| {
                let inline_id = *name == "id" && fields.contains_key("name");
                let default_disk = *name == "osDiskSizeGB" && **field == 0;
                !(MADE_UP.contains(&name.as_str()) || inline_id || default_disk)
            });
            compared.for_each(|(name, field)| {
                within(field, &whole[name], &format!("{path}.{name}"), verb, differences)
            });
        }
        Value::Array(items) => {
            for item in items {
                let tries =
                    whole.as_array().into_iter().flatten().chain([&Value::Null]).map(|other| {
                        let mut found = Vec::new();
                        within(item, other, path, verb, &mut found);
                        found
                    });
                differences.extend(tries.min_by_key(Vec::len).unwrap_or_default());
            }
        }
        Value::Null => {}
        Value::String(it) if it.is_empty() => {}
        Value::String(id) if id.starts_with('/') && id.eq_ignore_ascii_case(text(whole)) => {}
        _ if part == whole || (part.is_number() && part.as_f64() == whole.as_f64()) => {}
        _ => differences
            .push((path.to_owned(), format!("{verb} {part}, but the other side has {whole}"))),
    }
}

/// A certificate and its key, for the case that signs in with one. Entra takes only RSA.
pub fn certificate(case: &str) -> String {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use rsa::pkcs8::EncodePrivateKey;
    if !case.contains("certificate") {
        return String::new();
    }
    let key = rsa::RsaPrivateKey::new(&mut rsa::rand_core::OsRng, 2048).unwrap();
    let key = BASE64_STANDARD.encode(key.to_pkcs8_der().unwrap().as_bytes());
    let key = format!("-----BEGIN PRIVATE KEY-----\n{key}\n-----END PRIVATE KEY-----\n");
    let pair = rcgen::KeyPair::from_pem(&key).unwrap();
    rcgen::CertificateParams::default().self_signed(&pair).unwrap().pem() + &key
}
