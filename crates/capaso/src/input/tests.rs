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
    assert!(error("{\"a\":".repeat(10_000)).contains("invalid YAML"));
    assert!(
        error(format!("{HEAD}a: {}{}", "[".repeat(100), "]".repeat(100))).contains("invalid YAML")
    );
    let mut bomb = format!("{HEAD}a0: &a0 x\n");
    for n in 0..12 {
        bomb += &format!("a{0}: &a{0} [{1}]\n", n + 1, format!("*a{n},").repeat(9));
    }
    assert!(error(bomb).contains("invalid YAML"));
}

#[test]
fn an_unfilled_variable_is_named_where_it_cannot_be_meant() {
    let pool = format!("apiVersion: {}\nkind: AzureManagedMachinePool\n", capaso_api::API_VERSION);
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
}
