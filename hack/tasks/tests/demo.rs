//! The README's first command.

use std::fs;
use std::process::Command;

/// Whether it succeeded, and all that it printed.
fn demo(arguments: &[&str]) -> (bool, String) {
    let output =
        Command::new(env!("CARGO_BIN_EXE_tasks")).arg("demo").args(arguments).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn the_demo_takes_the_example_through_every_step() {
    let (succeeded, printed) = demo(&[]);
    assert!(succeeded, "{printed}");
    for words in [
        "stand-in",
        "is Running",
        "has count 3",
        "not reached Azure",
        "has count 4",
        "Nothing is left",
    ] {
        assert!(printed.contains(words), "`{words}` is missing from:\n{printed}");
    }
}

#[test]
fn the_demo_fails_with_the_reason_when_a_step_does_not_happen() {
    let example = fs::read_to_string(capaso_bed::repository().join("examples/aks.yaml")).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, example.replace("list: [default]", "list: [elsewhere]")).unwrap();

    let (succeeded, printed) = demo(&["--timeout=15", "-f", file.path().to_str().unwrap()]);
    assert!(!succeeded, "{printed}");
    assert!(
        printed.contains("did not happen") && printed.contains("allowedNamespaces"),
        "{printed}"
    );
}
