//! What `capaso manifests` and `cargo xtask release` write, read without a server.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use capaso_bed::{repository, tools};
use serde_json::Value;

use super::{VERSION, assert_refused, capaso, installation, parse, printed, release};

fn kustomize(folder: &str) -> Vec<Value> {
    let mut kubectl = Command::new(tools::kubernetes().unwrap().kubectl);
    parse(kubectl.arg("kustomize").arg(repository().join(folder)))
}

fn names(objects: &[Value]) -> BTreeSet<String> {
    objects.iter().map(|it| format!("{} {}", it["kind"], it["metadata"]["name"])).collect()
}

fn strings(list: &Value) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Value::as_str)
}

#[test]
fn the_binary_prints_what_kustomize_builds() {
    let (printed, built) = (installation(&[]), kustomize("manifests"));
    assert_eq!(names(&printed), names(&built));
    for object in &built {
        assert!(printed.contains(object), "{:?} differs", names(std::slice::from_ref(object)));
    }
    assert_eq!(names(&kustomize("hack/tilt")), names(&built));
}

#[test]
fn the_namespace_and_the_image_can_be_chosen() {
    let image = "example.com:5000/capaso@sha256:0123";
    let objects = installation(&["--target-namespace=capz-system", "--image", image]);
    let text = Value::from(objects).to_string();
    assert!(text.contains(&format!(r#""image":"{image}""#)));
    assert!(text.contains("capz-system") && !text.contains("capaso-system"));

    assert_refused(&mut capaso(&["manifests", "--target-namespace=My_Own"]), "lowercase letters");
    assert_refused(&mut capaso(&["manifests", "--image=https://example.com/a"]), "a reference");
}

#[test]
fn the_controller_alone_holds_nothing_whose_deletion_cascades() {
    let mut expected = installation(&[]);
    expected.retain(|it| it["kind"] != "CustomResourceDefinition" && it["kind"] != "Namespace");
    assert_eq!(installation(&["--controller-only"]), expected);
}

#[test]
fn the_roles_have_a_wildcard_only_for_the_resources_of_asos_groups() {
    let mut with_wildcard = BTreeSet::new();
    for role in installation(&[]) {
        for rule in role["rules"].as_array().into_iter().flatten() {
            let mut rest = rule.clone();
            if rule["resources"][0] == "*" {
                with_wildcard.extend(strings(&rule["apiGroups"]).map(str::to_owned));
                rest["resources"].take();
            }
            assert!(!rest.to_string().contains('*'), "{rule}");
        }
    }
    assert_eq!(with_wildcard, tools::aso_groups().unwrap());
}

#[test]
fn a_release_has_every_flavor_and_the_same_bytes_each_time() {
    let [first, second] = [(); 2].map(|()| {
        let out = tempfile::tempdir().unwrap();
        printed(&mut release(out.path(), &[]));
        let files = fs::read_dir(out.path().join(format!("infrastructure-capaso/v{VERSION}")));
        let files = files.unwrap().map(Result::unwrap);
        files.map(|it| (it.file_name(), fs::read(it.path()).unwrap())).collect::<BTreeSet<_>>()
    });
    assert!(first == second, "two releases differ");
    for flavor in fs::read_dir(repository().join("manifests/flavors")).unwrap().map(Result::unwrap)
    {
        let file = (flavor.file_name(), fs::read(flavor.path()).unwrap());
        assert!(first.contains(&file), "{:?} is not released", file.0);
    }
}

#[test]
fn the_flavors_take_capzs_variables() {
    let Some(upstream) = std::env::var_os("CAPASO_UPSTREAM") else {
        return eprintln!("skipped: CAPASO_UPSTREAM is not set");
    };
    let variables = |folder: &std::path::Path, flavor: &str| -> BTreeSet<String> {
        let text =
            fs::read_to_string(folder.join(format!("cluster-template{flavor}.yaml"))).unwrap();
        text.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0.into())).collect()
    };
    let ours = repository().join("manifests/flavors");
    let theirs = std::path::Path::new(&upstream).join("upstream/capz-templates");
    for flavor in ["", "-aks", "-machinepool", "-private"] {
        assert_eq!(variables(&ours, flavor), variables(&theirs, flavor), "{flavor}");
    }
}
