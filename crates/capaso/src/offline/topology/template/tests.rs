use serde_json::json;

use super::*;

fn run(template: &str) -> Result<String, Failure> {
    let data = json!({"a": {"b": "x y"}, "list": ["p", "q"], "n": 3, "big": 2_500_000, "none": ""});
    render(template, &data)
}

#[test]
fn templates_give_what_go_gives() {
    for (template, text) in [
        (
            "{{ .a.b }}, {{.n}}, {{ .big }}, {{ .list }}, {{ .a }}",
            "x y, 3, 2.5e+06, [p q], map[b:x y]",
        ),
        ("{{ .gone }} {{ .gone.deeper }} [{{ quote .gone }}]", "<no value> <no value> []"),
        ("a \n{{- /* note }} */ -}}\n b {{ -1 }}", "ab -1"),
        ("{{ if .none }}1{{ else if not .list }}2{{ else }}3{{ end }}", "3"),
        (
            "{{ with .a }}{{ .b }}{{ $.n }}{{ end }}{{ with .none }}1{{ else }}{{ .n }}{{ end }}",
            "x y33",
        ),
        ("{{ range $i, $v := .list }}{{ $i }}{{ $v }}{{ . }}{{ end }}", "0pp1qq"),
        ("{{ $v := 1 }}{{ range .list }}{{ $v = . }}{{ $v := 2 }}{{ end }}{{ $v }}", "q"),
        ("{{ .none | default .a.b | upper | quote }}", "\"X Y\""),
        ("{{ or .none (index .list 1) (fail \"late\") }} {{ and .n .none }}.", "q ."),
        ("{{ (first (list .a)).b }} {{ dig \"a\" \"c\" list . | len }}", "x y 0"),
        ("{{ printf \"%s-%v%% }}\\n\" `a\\b` .n }}", "a\\b-3% }}\n"),
        ("{{ regexReplaceAll \"[0-9]+/[0-9]+\" \"10.0.0.0/16\" \"10\" }}", "10.0.0.10"),
        ("{{ splitList \" \" .a.b | join \"\\n\" | nindent 2 }}", "\n  x\n  y"),
    ] {
        assert_eq!(run(template).as_deref(), Ok(text), "{template}");
    }
}

#[test]
fn a_mistake_is_told_from_what_is_out_of_reach() {
    for broken in [
        "{{ .a",
        "{{ if .a }}",
        "{{ end }}",
        "{{ $v }}",
        "{{ .n.m }}",
        "{{ index .list 2 }}",
        "{{ }}",
    ] {
        assert!(matches!(run(broken), Err(Failure::Broken(_))), "{broken}");
    }
    let endless = format!("{}{}", "{{ range $.list }}".repeat(40), "{{ end }}".repeat(40));
    let doubling = format!("{{{{ $v := `x` }}}}{}", "{{ $v = printf `%s%s` $v $v }}".repeat(64));
    let deep = format!("{{{{ {} }}}}", "(".repeat(10_000));
    let wide = "{{ indent 9999999999 `a` }}";
    for beyond in [
        "{{ semverCompare `>1` .a.b }}",
        "{{ define `a` }}{{ end }}",
        &endless,
        &doubling,
        &deep,
        wide,
    ] {
        assert!(matches!(run(beyond), Err(Failure::OutOfReach(_))), "{beyond:.50}");
    }
}
