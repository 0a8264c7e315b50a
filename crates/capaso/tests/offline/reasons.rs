//! The troubleshooting page, held against the reasons in the source.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::Regex;

#[test]
fn the_page_explains_every_reason_and_no_other() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut pending =
        ["plan", "translate", "engine"].map(|it| root.join(format!("crates/{it}/src"))).to_vec();
    let mut source = String::new();
    while let Some(path) = pending.pop() {
        match fs::read_dir(&path) {
            Ok(folder) => pending.extend(folder.map(|entry| entry.unwrap().path())),
            Err(_) => {
                source += fs::read_to_string(path).unwrap().split("#[cfg(test)]").next().unwrap()
            }
        }
    }
    let page = fs::read_to_string(root.join("docs/troubleshooting.md")).unwrap();
    let first_cells = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let explained: BTreeSet<&str> =
        first_cells.flat_map(|cell| cell.split('`').step_by(2)).collect();

    let made =
        Regex::new(r#"(?:(?:::waiting|::missing|::failed|report)\(\s*|reason: )"(\w+)""#).unwrap();
    let mut reasons: BTreeSet<&str> =
        made.captures_iter(&source).map(|it| it.extract::<1>().1[0]).collect();
    assert!(reasons.len() > 50, "{reasons:?}");
    reasons.retain(|reason| !explained.contains(reason));
    assert!(reasons.is_empty(), "docs/troubleshooting.md lacks {reasons:?}");
    let stale: Vec<_> =
        explained.iter().filter(|it| !source.contains(&format!("\"{it}\""))).collect();
    assert!(stale.is_empty(), "capaso no longer reports {stale:?}");
}
