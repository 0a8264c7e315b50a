//! The two boundaries of the design: the pure crates do no I/O, and nothing calls Resource Manager.

use std::fs;

use anyhow::{Result, ensure};

use crate::generate::folder::files_below;
use crate::{cargo, root};

const PURE_CRATES: &[&str] = &["api", "aso", "plan", "translate"];

/// A name here also stands for its family, as `tokio` does for `tokio-util`.
const IMPURE_DEPENDENCIES: &[&str] = &[
    "async",
    "azure",
    "chrono",
    "curl",
    "fastrand",
    "futures",
    "getrandom",
    "hyper",
    "kube-client",
    "kube-runtime",
    "mio",
    "nix",
    "rand",
    "reqwest",
    "rustix",
    "smol",
    "socket2",
    "tempfile",
    "tokio",
    "tracing",
    "ureq",
];

/// What the standard library and the allowed dependencies offer of I/O, async, clocks and chance.
const IMPURE_CODE: &[&str] = &[
    "fs::",
    "env::",
    "process::",
    "thread::",
    "File::",
    "stdin(",
    "stdout(",
    "stderr(",
    "print!",
    "println!",
    "eprint!",
    "eprintln!",
    "TcpListener",
    "TcpStream",
    "UdpSocket",
    "UnixStream",
    "ToSocketAddrs",
    "async ",
    ".await",
    "::now",
    "Instant",
    "SystemTime",
    "RandomState",
];

/// These sign in to Entra and know no resource. Every other crate of Azure's SDK is refused.
const SIGN_IN_CRATES: &[&str] = &["azure_core", "azure_core_macros", "azure_identity"];
const SIGN_IN_MODULE: &str = "crates/capaso/src/entra";

pub fn pure_crates() -> Result<()> {
    let mut faults = Vec::new();
    for name in PURE_CRATES {
        let tree =
            packages(&["--package", &format!("capaso-{name}"), "--edges", "normal,no-proc-macro"])?;
        let impure = tree.iter().filter(|package| is_impure(package));
        faults.extend(impure.map(|package| format!("capaso-{name} depends on {package}")));
        faults.extend(uses(&format!("crates/{name}/src"), IMPURE_CODE)?);
    }
    ensure!(
        faults.is_empty(),
        "the pure crates take everything as an argument, but\n{}",
        faults.join("\n")
    );
    Ok(())
}

pub fn azure_sdk() -> Result<()> {
    let mut faults = packages(&["--workspace", "--all-features", "--edges", "all"])?;
    faults.retain(|package| is_management_sdk(package));
    ensure!(
        faults.is_empty(),
        "only ASO talks to Azure, but the workspace depends on {}",
        faults.join(", ")
    );

    let mut faults = uses("crates", SIGN_IN_CRATES)?;
    faults.retain(|fault| !fault.starts_with(SIGN_IN_MODULE));
    ensure!(faults.is_empty(), "only {SIGN_IN_MODULE} may sign in, but\n{}", faults.join("\n"));
    Ok(())
}

fn packages(selection: &[&str]) -> Result<Vec<String>> {
    let mut tree = cargo::command(&["tree", "--prefix", "none"]);
    // A crate is judged by its own features, even if the user has cargo merge the workspace's.
    let tree =
        cargo::output(tree.args(selection).env_remove("CARGO_RESOLVER_FEATURE_UNIFICATION"))?;
    let mut names: Vec<_> =
        tree.lines().filter_map(|line| line.split(' ').next()).map(String::from).collect();
    names.sort();
    names.dedup();
    Ok(names)
}

fn is_impure(package: &str) -> bool {
    let rests = IMPURE_DEPENDENCIES.iter().filter_map(|family| package.strip_prefix(family));
    rests.into_iter().any(|rest| rest.is_empty() || rest.starts_with(['-', '_']))
}

fn is_management_sdk(package: &str) -> bool {
    package.starts_with("azure") && !SIGN_IN_CRATES.contains(&package)
}

/// Where the code below `folder`, tests aside, has one of the `patterns`.
fn uses(folder: &str, patterns: &[&'static str]) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for file in files_below(&root().join(folder))? {
        let name = file.strip_prefix(root())?;
        let is_test = name.iter().any(|part| part == "tests" || part == "tests.rs");
        if name.extension().is_some_and(|extension| extension == "rs") && !is_test {
            let found = find(&fs::read_to_string(&file)?, patterns);
            faults.extend(
                found
                    .iter()
                    .map(|(line, pattern)| format!("{}:{line} uses `{pattern}`", name.display())),
            );
        }
    }
    Ok(faults)
}

fn find(source: &str, patterns: &[&'static str]) -> Vec<(usize, &'static str)> {
    let in_word = |c: char| c.is_alphanumeric() || c == '_';
    let product = source.split("\n#[cfg(test)]\nmod tests {").next().unwrap_or(source);
    let mut found = Vec::new();
    for (index, line) in
        product.lines().enumerate().filter(|(_, line)| !line.trim_start().starts_with("//"))
    {
        let is_whole = |(start, pattern): (usize, &str)| {
            let joins_before = pattern.starts_with(in_word) && line[..start].ends_with(in_word);
            let joins_after =
                pattern.ends_with(in_word) && line[start + pattern.len()..].starts_with(in_word);
            !joins_before && !joins_after
        };
        let matches = patterns.iter().filter(|pattern| line.match_indices(**pattern).any(is_whole));
        found.extend(matches.map(|pattern| (index + 1, *pattern)));
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn impure_code_is_found_outside_comments_and_tests() {
        let source = "\
let text = std::fs::read(path);
// Timestamp::now() would be wrong here.
let now = refs::nowhere(input.now, Instantiated);
let when = jiff::Timestamp::now();
pub async fn wait() {}
#[cfg(test)]
mod tests {
    use std::env::var;
}";
        assert_eq!(find(source, IMPURE_CODE), [(1, "fs::"), (4, "::now"), (5, "async ")]);
    }

    #[test]
    fn the_engine_would_not_pass_as_pure() {
        let tree = packages(&["--package", "capaso-engine", "--edges", "normal"]).unwrap();
        let impure: Vec<_> =
            tree.iter().map(String::as_str).filter(|package| is_impure(package)).collect();
        assert!(impure.contains(&"kube-client") && impure.contains(&"tokio-util"), "{impure:?}");
        assert!(!impure.contains(&"kube-core"));
        assert!(
            uses("crates/engine/src", IMPURE_CODE)
                .unwrap()
                .iter()
                .any(|fault| fault.ends_with("`.await`"))
        );
    }

    #[test]
    fn only_the_sign_in_crates_of_azures_sdk_pass() {
        assert!(
            is_management_sdk("azure_mgmt_compute")
                && is_management_sdk("azure_resourcemanager_network")
        );
        assert!(!is_management_sdk("azure_identity") && !is_management_sdk("simulated-azure"));
    }
}
