//! Clusters of a class, and the machines that replicas stand for.

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso::input::Document;
use capaso::offline::{Manifests, Replicas, topology};
use serde_json::{Value, json};

use crate::command::{Shell, edited, line_of, text};
use crate::fixture::Fixture;

fn vms(fixture: &Fixture) -> Vec<Value> {
    fixture.rendered().into_iter().filter(|it| it["kind"] == "VirtualMachine").collect()
}

/// The fixture with the objects of its topology in place of the class.
fn expanded() -> Fixture {
    let mut fixture = Fixture::load("class");
    let manifests: Manifests = fixture.documents.iter().cloned().collect();
    let objects = topology::expand(&manifests, fixture.objects("Cluster").next().unwrap()).unwrap();
    fixture.documents.retain(|it| it.object["kind"] == "AzureClusterIdentity");
    fixture.documents.extend(objects.into_iter().map(|it| Document::new("export", 1, it)));
    fixture
}

#[test]
fn replicas_become_numbered_vms_with_the_control_planes_spread_over_the_zones() {
    let summary = |vm: &Value| {
        let spec = &vm["spec"];
        format!(
            "{} {} {} {}",
            spec["azureName"], spec["location"], spec["zones"], spec["hardwareProfile"]["vmSize"]
        )
        .replace('"', "")
    };
    assert_eq!(
        vms(&Fixture::load("class")).iter().map(summary).collect::<Vec<_>>(),
        [
            "shop-apps-xxxxx-0 westeurope [2] Standard_D4s_v5",
            "shop-apps-xxxxx-1 westeurope [2] Standard_D4s_v5",
            "shop-masters-0 westeurope [1] Standard_D2s_v5",
            "shop-masters-1 westeurope [2] Standard_D2s_v5",
            "shop-masters-2 westeurope [3] Standard_D2s_v5",
        ]
    );
}

#[test]
fn an_export_keeps_its_names_and_machines_and_shows_no_bootstrap_data() {
    let mut export = expanded();
    for document in &mut export.documents {
        document.object =
            serde_json::from_str(&document.object.to_string().replace("xxxxx", "k7d2q")).unwrap();
    }
    let deployment = export.objects("MachineDeployment").next().unwrap().clone();
    let template = export.objects("AzureMachineTemplate").last().unwrap().clone();
    let [mut machine, mut inner, mut secret] =
        Replicas::new(&deployment, "shop").machine(&template, "running", None);
    machine["spec"]["bootstrap"]["dataSecretName"] = "real".into();
    inner["spec"]["providerID"] = "azure:///subscriptions/sub/resourceGroups/shop/providers/Microsoft.Compute/virtualMachines/running".into();
    (secret["metadata"]["name"], secret["stringData"]["value"]) =
        ("real".into(), "join token".into());
    export.documents.extend([machine, inner, secret].map(|it| Document::new("export", 1, it)));

    let alone = vms(&export);
    assert_eq!((alone.len(), &alone[0]["spec"]["azureName"]), (4, &json!("running")));
    assert_eq!(
        alone[0]["spec"]["osProfile"]["customData"],
        BASE64_STANDARD.encode("<bootstrap data>")
    );
    let with_class = Fixture::load("class").documents.into_iter().chain(export.documents.clone());
    assert_eq!(
        Fixture { documents: with_class.collect(), ..export.clone() }.rendered(),
        export.rendered()
    );
}

#[test]
fn replicas_that_cannot_be_made_are_explained() {
    let said = |fixture: Fixture| {
        let rendering = fixture.render();
        rendering
            .remarks
            .iter()
            .chain(&rendering.skipped)
            .map(|it| it.text.clone())
            .collect::<Vec<_>>()
    };
    let lost = json!({"template": {"spec": {"infrastructureRef": {"name": "lost"}}}});
    let disk = json!({"diffDiskSettings": {"option": "Local", "placement": "NvmeDisk"}});
    let broken = json!({"template": {"spec": {"osDisk": disk}}});
    let keyless = json!({"template": {"spec": {"sshPublicKey": "bm8="}}});
    let unknown = json!({"template": {"spec": {"vmSize": "Standard_Z9"}}});
    for (fixture, words) in [
        (
            expanded().with("MachineDeployment", json!({"replicas": 1_000_000})),
            "spec.replicas: must be a whole number from 0 to 5000",
        ),
        (
            expanded().with("MachineDeployment", lost),
            "AzureMachineTemplate default/lost is not in the input",
        ),
        (expanded().with("AzureMachineTemplate", keyless), "spec.sshPublicKey: "),
        // Once for the template, and not for each of its three machines.
        (expanded().with("AzureMachineTemplate", broken), "ASO cannot express NvmeDisk"),
        (
            expanded().with("AzureMachineTemplate", unknown),
            "the catalogue does not say whether Standard_Z9",
        ),
    ] {
        let said = said(fixture);
        assert!(matches!(&said[..], [only] if only.contains(words)), "{said:?}");
    }
}

#[test]
fn mistakes_in_a_topology_name_their_line_and_the_remedy() {
    let mistakes = [
        ("{name: location, v", "{name: locaton, v", "has no locaton; did you mean location?"),
        (
            "value: westeurope",
            "value: [westeurope]",
            "spec.topology.variables[0].value: must be a string",
        ),
        ("class: linux-worker, r", "class: linux-wroker, r", "did you mean linux-worker?"),
        ("workers.sizes[0]", "workers.sizes[1]", "the variable workers.sizes[1] is not set"),
        (
            "path: /spec/template/spec/vmSize",
            "path: /spec/template/spec/size",
            "it cannot replace /spec/template/spec/size",
        ),
        ("{{ .location }}", "{{ .location", "an action in its template is malformed"),
        ("vmSize: Standard_D2s_v5", "vmSzie: Standard_D2s_v5", "did you mean vmSize?"),
        (
            "kind: AzureMachineTemplate\nm",
            "kind: AzureMachinesTemplate\nm",
            "did you mean AzureMachineTemplate?",
        ),
    ];
    for (old, new, words) in mistakes {
        let manifest = edited(&text("class"), old, new);
        let run = Shell::with(&[]).pipe(&manifest, "validate -f -", &[]);
        run.fails(1, words);
        run.fails(1, &format!("<stdin>:{}", line_of(&manifest, new.lines().next().unwrap())));
    }
}

#[test]
fn a_patch_that_is_out_of_reach_stops_render_and_is_a_warning_of_validate() {
    for (old, new, words) in [
        ("{{ .location }}", "{{ sha1sum .location }}", "the function sha1sum"),
        (
            "- name: kubeadm\n",
            "- name: kubeadm\n    external: {generateExtension: a.b}\n",
            "a runtime extension",
        ),
    ] {
        let shell = Shell::with(&[("a.yaml", &edited(&text("class"), old, new))]);
        shell.run("render -f a.yaml").fails(1, words);
        let run = shell.run("validate -f a.yaml");
        assert!(run.code == 0 && run.stderr.contains("is out of reach offline"), "{run:?}");
    }
}

#[test]
fn machines_that_join_aks_are_left_out_with_a_warning() {
    let mut fixture = Fixture::load("minimal");
    let mut more = expanded().documents;
    more.retain(|it| it.object["metadata"]["name"] == "shop-apps-xxxxx");
    more.iter_mut().for_each(|it| it.object["metadata"]["namespace"] = "team".into());
    let alone = fixture.rendered();
    fixture.documents.extend(more);
    let rendering = fixture.render();
    assert_eq!((rendering.objects, rendering.skipped.len()), (alone, 0));
    assert!(
        matches!(&rendering.remarks[..], [only] if !only.is_error && only.text.contains("VMs are left out"))
    );
}
