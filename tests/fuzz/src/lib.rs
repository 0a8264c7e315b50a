//! What each fuzz target does with its input. Each panics if a property fails, and tells whether
//! the input was accepted.
//!
//! The parsers are private, and a fuzzer slows down with the size of its program. So their files are
//! compiled here, and not their crates.

mod aks_node;
#[allow(dead_code)]
#[path = "../../../crates/translate/src/fields.rs"]
mod fields;
#[allow(dead_code, unused_imports)]
#[path = "../../../crates/capaso/src/input/mod.rs"]
mod input;

use capaso_aso::ArmId;

pub use crate::aks_node::{bootstrap_data, kubeconfig};
use crate::input::Options;

/// An ID that is accepted leads only to itself and its parents, and nothing panics on any other.
pub fn arm_id(data: &[u8]) -> bool {
    let text = String::from_utf8_lossy(data);
    let any = ArmId::new(&*text);
    let _ = (any.name(), any.subscription(), any.is_top_level(), any.is_of("a", "b"));
    let Some(id) = ArmId::parse(&text) else { return false };
    assert_eq!(id.as_str(), text);
    assert!(!text.contains(['?', '#', '%', '\\', '\n']));
    assert!(text.split('/').skip(1).all(|it| !["", ".", ".."].contains(&it)));
    for parent in id.lineage().skip(1) {
        assert!(text.starts_with(&format!("{parent}/")) && ArmId::parse(parent.as_str()).is_some());
    }
    true
}

/// Filling in variables changes nothing in a file that has none.
pub fn variables(data: &[u8]) -> bool {
    let read = |envsubst: bool| {
        let documents = Options { envsubst, recursive: false }.read_from("input", data).ok()?;
        Some(documents.into_iter().map(|it| it.object).collect::<Vec<_>>())
    };
    let filled = read(true);
    if !data.contains(&b'$') {
        assert_eq!(filled, read(false));
    }
    filled.is_some()
}
