//! The fuzz targets on their seeds, which each must accept, and on inputs too large for a fuzzer.

use std::fs;
use std::path::Path;

type Target = fn(&[u8]) -> bool;

const TARGETS: [(&str, Target); 4] = [
    ("arm_id", capaso_fuzz::arm_id),
    ("bootstrap_data", capaso_fuzz::bootstrap_data),
    ("kubeconfig", capaso_fuzz::kubeconfig),
    ("variables", capaso_fuzz::variables),
];

fn seeds(target: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds").join(target);
    fs::read_dir(folder)
        .unwrap()
        .map(|it| fs::read_to_string(it.unwrap().path()).unwrap())
        .collect()
}

#[test]
fn every_seed_is_accepted_and_no_piece_of_it_panics() {
    for (name, target) in TARGETS {
        for seed in seeds(name) {
            assert!(target(seed.as_bytes()), "{name}: {seed}");
            for end in (0..seed.len()).step_by(5) {
                target(&seed.as_bytes()[..end]);
            }
        }
    }
}

/// A fuzzer's inputs are too short to get there.
#[test]
fn deep_nesting_and_many_aliases_are_refused() {
    let aliases: String =
        (1..30).map(|it| format!("a{it}: &a{it} [*a{0}, *a{0}], ", it - 1)).collect();
    let mut values = vec![format!("{{a0: &a0 x, {aliases}}}")];
    for depth in [50, 200, 1900, 20_000] {
        values.push(format!("{}{}", "[".repeat(depth), "]".repeat(depth)));
        values.push(format!("{}x{}", "${A:=".repeat(depth), "}".repeat(depth)));
    }
    for (name, target) in TARGETS {
        for (seed, value) in
            seeds(name).iter().flat_map(|seed| values.iter().map(move |it| (seed, it)))
        {
            let accepted = target(seed.replace("'spare'", value).as_bytes());
            let is_too_much = seed.contains("'spare'") && value.starts_with(&"[".repeat(1900));
            assert!(!(accepted && is_too_much), "{name}");
        }
    }
}
