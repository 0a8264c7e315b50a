use serde_json::json;

use super::*;

const HEAD: &str = "apiVersion: v1\nkind: ConfigMap\n";

fn parse(bytes: impl AsRef<[u8]>) -> Vec<Document> {
    read_from("f", bytes.as_ref()).unwrap()
}

fn error(bytes: impl AsRef<[u8]>) -> String {
    read_from("f", bytes.as_ref()).unwrap_err().to_string()
}

fn data(yaml: &str) -> Value {
    parse(format!("{HEAD}data: {yaml}"))[0].object["data"].clone()
}

fn lines(text: &str) -> Vec<usize> {
    parse(text).iter().map(|document| document.line).collect()
}

#[test]
fn empty_and_comment_only_documents_are_skipped() {
    let text =
        format!("---\n# Source: a\n---\n\n{HEAD}--- # b\n{HEAD}...\n---\nnull\n---\n{{}}\n---");
    assert_eq!(lines(&text), [5, 8]);
    assert_eq!(parse(""), []);
}

#[test]
fn a_marker_inside_a_block_is_text() {
    assert_eq!(data("|\n  a\n  ---\n  # b\n"), "a\n---\n# b\n");
}

#[test]
fn json_streams_and_flow_yaml_are_read() {
    let object = r#"{"apiVersion": "v1", "kind": "ConfigMap"}"#;
    assert_eq!(lines(&format!("\n{object}\n\n{object}{object}")), [2, 4, 4]);
    assert_eq!(lines(&format!("{{apiVersion: v1, kind: A}}\n---\n{object}")), [1, 3]);
}

#[test]
fn lists_are_unpacked() {
    let list = |items| json!({"apiVersion": "v1", "kind": "List", "items": items});
    let item = json!({"apiVersion": "v1", "kind": "AllowList"});
    let documents = parse(list(json!([item, list(json!([item]))])).to_string());
    assert_eq!(documents.iter().map(|d| &d.object).collect::<Vec<_>>(), [&item, &item]);
    assert_eq!(parse(list(Value::Null).to_string()), []);
}

#[test]
fn scalars_have_the_types_that_kubectl_gives_them() {
    assert_eq!(
        data("[yes, Off, 'no', 0644, 0x10, 1.30, 3.0, 1.33.2, 2026-01-01]"),
        json!([true, false, "no", 420, 16, 1.3, 3, "1.33.2", "2026-01-01"])
    );
    assert_eq!(data("{1: a, b: 1, b: 2}"), json!({"1": "a", "b": 2}));
}

#[test]
fn nulls_are_dropped_and_empty_values_kept() {
    assert_eq!(
        data("\n  a:\n  b: {c: null}\n  d: ''\n  e: [{f: ~}]"),
        json!({"b": {}, "d": "", "e": [{}]})
    );
}

#[test]
fn anchors_and_merge_keys_are_resolved() {
    assert_eq!(data("[&a {b: 1, c: 1}, {<<: *a, c: 2}]")[1], json!({"b": 1, "c": 2}));
}

#[test]
fn files_from_windows_read_the_same() {
    let plain = format!("{HEAD}data: |\n  é\n  b\n---\n{HEAD}");
    let windows = format!("\u{feff}{}", plain.replace('\n', "\r\n"));
    assert_eq!(parse(&windows), parse(&plain));
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16: Vec<_> = windows.encode_utf16().flat_map(bytes).collect();
        assert_eq!(parse(utf16), parse(&plain));
    }
}

#[test]
fn an_error_names_the_line_in_the_file_and_shows_none_of_it() {
    let message = error(format!("{HEAD}---\n{HEAD}password: hunter2: x\n"));
    assert!(message.starts_with("f:6: invalid YAML: "), "{message}");
    assert!(!message.contains("hunter2") && !message.contains("line"), "{message}");
}

#[test]
fn what_is_no_manifest_is_refused() {
    assert_eq!(error("- a"), "f:1: this is not a Kubernetes object: it has no kind");
    assert_eq!(error("\nkind: A"), "f:2: this is not a Kubernetes object: it has no apiVersion");
    assert_eq!(error([0xC3, 0x28]), "cannot read f: it is not text; save it as UTF-8");
}

#[test]
fn size_depth_and_aliases_are_bounded() {
    let endless = text::read(io::repeat(b' '), 1 << 20).unwrap_err();
    assert_eq!(endless.to_string(), "it is larger than 1 MiB; split it");
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert_eq!(lines(&format!("{HEAD}a: {}", nested(99))), [1]);
    for deep in [
        "{\"a\":".repeat(10_000),
        format!("{{\"a\": {}}}", nested(10_000)),
        format!("{HEAD}a: {}", nested(100)),
        format!("{HEAD}a: &a {}\nb: [[*a]]", nested(98)),
    ] {
        assert!(error(deep).ends_with("nested more than 100 levels deep; flatten it"));
    }
    let mut bomb = format!("{HEAD}a0: &a0 x\n");
    for n in 0..12 {
        bomb += &format!("a{0}: &a{0} [{1}]\n", n + 1, format!("*a{n},").repeat(9));
    }
    assert!(error(bomb).starts_with("f:9: with its aliases expanded, this object has more than"));
    // Each item is small enough, and all together are not.
    let item = "- {apiVersion: v1, kind: A, a: *a}\n";
    let list = format!("kind: List\na: &a {}\nitems:\n{}", "x".repeat(1 << 18), item.repeat(1000));
    assert!(error(list).contains("aliases expand to more than 16 MiB and 4 times the input"));
    assert!(error(format!("{HEAD}a: &a [*a]")).contains("inside its own anchor"));
}

#[test]
fn the_limit_on_an_object_holds_for_each_item_of_a_list() {
    let item = json!({"apiVersion": "v1", "kind": "A", "a": vec![0; 100_000]});
    let list = json!({"apiVersion": "v1", "items": [item, item, item], "kind": "List"});
    assert_eq!(parse(list.to_string()).len(), 3);
    let nested = json!({"apiVersion": "v1", "kind": "A", "spec": list});
    assert!(error(nested.to_string()).contains("more than 250000 values"));
}

#[test]
fn a_field_is_found_on_its_line() {
    let yaml = "kind: List\napiVersion: v1\nitems:\n- {apiVersion: v1, kind: A}\n- apiVersion: v1\n  \
        kind: B\n  spec:\n    a.b/c:\n      1\n    list:\n    - x\n    - y: 1\n      z: 2\n";
    let json = "{\"kind\": \"List\",\n\"apiVersion\": \"v1\",\n\"items\": [\n{\"apiVersion\": \"v1\", \"kind\": \"A\"},\n\
        {\"apiVersion\": \"v1\",\n\"kind\": \"B\",\n\"spec\": {\n\"a.b/c\":\n1,\n\"list\": [\n0\n,{\"y\": 1,\n\"z\": 2}]}}]}";
    for text in [yaml, json] {
        let paths = ["other", "spec.absent", "spec[a.b/c]", "spec.list[0]", "spec.list[1].z"];
        assert_eq!(paths.map(|path| parse(text)[1].line_of(path)), [5, 7, 8, 11, 13], "{text}");
    }
}

#[test]
fn the_mistakes_of_all_documents_come_at_once() {
    let message = error(format!("a: [\n---\n{HEAD}---\nb: 1\n---\n{HEAD}c:\n\td: {{e: ${{F}}}}\n"));
    let places: Vec<_> =
        message.lines().filter_map(|it| it.split(": ").find(|it| *it != "error")).collect();
    assert_eq!(places, ["f:1", "f:6", "f:11"], "{message}");
}

#[test]
fn variables_are_filled_in_as_by_clusterctl() {
    let environment = |name: &str| match name {
        "A" => Some("v1.33.2".to_owned()),
        "EMPTY" => Some(String::new()),
        _ => None,
    };
    let fill = |text| {
        envsubst::fill(text, &environment).map_err(|all| {
            all.iter().map(|it| format!("{} {}", it.line, it.problem)).collect::<Vec<_>>()
        })
    };
    for (template, filled) in [
        ("${A} ${ A } $A $$A $${A} $", "v1.33.2 v1.33.2 $A $A ${A} $"),
        ("${A:=b} ${B:=c d} ${EMPTY:-e} ${C=\"\"} [${EMPTY}]", "v1.33.2 c d e \"\" []"),
        ("${B:=${C:=${A}}-é}", "v1.33.2-é"),
        ("${A%.*} ${A%%.*} ${A#*.} ${A##*.} ${A#x} ${A^^}", "v1.33 v1 33.2 2 v1.33.2 V1.33.2"),
    ] {
        assert_eq!(fill(template).as_deref(), Ok(filled));
    }
    let unset = |place| format!("{place} is not set; export it");
    let both = ["1 the variable B", "3 the variable C"].map(unset);
    assert_eq!(fill("${B}\n${B}\n${C:=}"), Err(both.into()));
    for malformed in ["${", "${}", "${A", "${A[0]}", "${B:=${"] {
        assert!(fill(malformed).is_err_and(|all| all[0].starts_with("1 this ${…}")), "{malformed}");
    }
}

#[test]
fn an_unfilled_variable_is_named_where_it_cannot_be_meant() {
    let pool =
        "apiVersion: infrastructure.cluster.x-k8s.io/v1beta1\nkind: AzureManagedMachinePool\n";
    let message = error(format!("{pool}spec:\n  sku: ${{SIZE:=a}}\n  name: x${{NAME}}"));
    assert!(message.contains("${NAME} in spec.name, ${SIZE} in spec.sku;"), "{message}");
    assert_eq!(lines(&format!("{pool}spec:\n  additionalTags:\n    a: ${{B}}")), [1]);
    assert_eq!(data("echo ${HOME}"), "echo ${HOME}");
}

#[test]
fn a_folder_gives_its_manifests_in_order() {
    let folder = tempfile::tempdir().unwrap();
    let paths = [folder.path().to_owned()];
    assert!(read(&paths).unwrap_err().to_string().contains("holds no .yaml"));
    for name in ["b.yml", "a.yaml", "notes.md"] {
        fs::write(folder.path().join(name), HEAD).unwrap();
    }
    let files: Vec<_> = read(&paths).unwrap().into_iter().map(|d| PathBuf::from(d.file)).collect();
    assert_eq!(files, ["a.yaml", "b.yml"].map(|name| folder.path().join(name)));

    fs::create_dir(folder.path().join("within")).unwrap();
    fs::write(folder.path().join("within/c.json"), HEAD).unwrap();
    let recursive = Options { recursive: true, ..Options::default() };
    assert_eq!((read(&paths).unwrap().len(), recursive.read(&paths).unwrap().len()), (2, 3));
}
