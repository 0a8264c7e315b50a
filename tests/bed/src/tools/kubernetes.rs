//! Kubernetes' own programs, which cannot be built as Go modules.

use std::env;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use super::cache::{Cache, Step, say};
use super::{digest, on_path};

const VERSION: &str = "1.34.3";
const RELEASES: &str = "https://dl.k8s.io/release";
const PROGRAMS: [&str; 3] = ["kube-apiserver", "kube-controller-manager", "kubectl"];

#[derive(Clone, Debug)]
pub struct Kubernetes {
    pub api_server: PathBuf,
    pub controller_manager: PathBuf,
    pub kubectl: PathBuf,
}

/// Takes the programs from `KUBEBUILDER_ASSETS` and `PATH` if all three are there. Otherwise it
/// installs them, from conda-forge or else from the official release, so that their versions agree.
pub fn kubernetes() -> Result<Kubernetes> {
    let [api_server, controller_manager, kubectl] =
        match PROGRAMS.map(|name| asset(name).or_else(|| on_path(name))) {
            [Some(first), Some(second), Some(third)] => [first, second, third],
            _ => {
                let key = format!("kubernetes-v{VERSION}");
                let folder = Cache::of_user()?.get(&key, |step| install(step, &PROGRAMS))?;
                PROGRAMS.map(|name| folder.join(name))
            }
        };
    Ok(Kubernetes { api_server, controller_manager, kubectl })
}

/// Never the one on `PATH`, since each version joins only clusters of about its own.
pub fn kubeadm() -> Result<PathBuf> {
    const NAME: &str = "kubeadm";
    if let Some(given) = asset(NAME) {
        return Ok(given);
    }
    let key = format!("{NAME}-v{VERSION}");
    Ok(Cache::of_user()?.get(&key, |step| install(step, &[NAME]))?.join(NAME))
}

fn asset(name: &str) -> Option<PathBuf> {
    Some(Path::new(&env::var_os("KUBEBUILDER_ASSETS")?).join(name)).filter(|file| file.is_file())
}

fn install(step: &Step, programs: &[&str]) -> Result<()> {
    if let Some(conda) = on_path("micromamba").or_else(|| on_path("conda")) {
        match from_conda_forge(step, &conda, programs) {
            Ok(()) => return Ok(()),
            Err(error) => say(&format!("{error:#}\nTrying the official release instead")),
        }
    }
    let architecture = match (env::consts::OS, env::consts::ARCH) {
        ("linux", "x86_64") => "amd64",
        ("linux", "aarch64") => "arm64",
        _ => bail!("no Kubernetes release for this system: put {programs:?} in KUBEBUILDER_ASSETS"),
    };
    from_release(step, &format!("{RELEASES}/v{VERSION}/bin/linux/{architecture}"), programs)
}

fn from_conda_forge(step: &Step, conda: &Path, programs: &[&str]) -> Result<()> {
    let prefix = step.scratch.join("conda");
    let mut command = Command::new(conda);
    command.args(["create", "--yes", "--override-channels", "--channel", "conda-forge"]);
    command.arg("--prefix").arg(&prefix);
    command.args(["server", "client"].map(|part| format!("kubernetes-{part}={VERSION}")));
    step.run(&format!("Installing Kubernetes {VERSION} from conda-forge"), &mut command)?;
    for name in programs {
        fs::copy(prefix.join("bin").join(name), step.output.join(name))
            .with_context(|| format!("conda-forge's packages lack {name}"))?;
    }
    Ok(())
}

fn from_release(step: &Step, release: &str, programs: &[&str]) -> Result<()> {
    let curl = on_path("curl")
        .context("Kubernetes' programs are missing: install curl or micromamba to fetch them")?;
    for name in programs {
        let (program, checksum) = (step.output.join(name), step.scratch.join("sha256"));
        let mut command = Command::new(&curl);
        command.args(["--fail", "--fail-early", "--location", "--silent", "--show-error"]);
        command.args(["--noproxy", &no_proxy()]);
        command.arg("--output").arg(&checksum).arg(format!("{release}/{name}.sha256"));
        command.arg("--output").arg(&program).arg(format!("{release}/{name}"));
        step.run(&format!("Downloading {release}/{name}"), &mut command)?;

        let (published, actual) = (fs::read_to_string(checksum)?, digest(fs::read(&program)?));
        let published = published.split_whitespace().next().unwrap_or_default();
        ensure!(actual == published, "{name} has the checksum {actual}, not {published}");
        fs::set_permissions(program, fs::Permissions::from_mode(0o755))?;
    }
    Ok(())
}

/// The user's exemptions from their proxy, and loopback, which a proxy cannot reach.
fn no_proxy() -> String {
    let own = env::var("no_proxy").or_else(|_| env::var("NO_PROXY")).unwrap_or_default();
    if own == "*" { own } else { format!("127.0.0.1,{own}") }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use super::*;

    /// Serves a release whose programs hold their own names, except the one that is tampered with.
    fn release(tampered: &'static str) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let file = head[0].split(' ').nth(1).unwrap().trim_start_matches('/');
                let body = match file.strip_suffix(".sha256") {
                    Some(program) => digest(program),
                    None if file == tampered => "something else".into(),
                    None => file.into(),
                };
                write!(stream, "HTTP/1.0 200 OK\r\n\r\n{body}").unwrap();
            }
        });
        url
    }

    #[test]
    fn a_download_is_kept_only_if_every_checksum_matches() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache(folder.path().into());

        let refused =
            cache.get("kubernetes", |step| from_release(step, &release("kubectl"), &PROGRAMS));
        assert!(refused.unwrap_err().to_string().starts_with("kubectl has the checksum"));
        assert!(!folder.path().join("kubernetes").exists());

        let entry =
            cache.get("kubernetes", |step| from_release(step, &release(""), &PROGRAMS)).unwrap();
        for name in PROGRAMS {
            assert_eq!(fs::read_to_string(entry.join(name)).unwrap(), name);
            assert_eq!(fs::metadata(entry.join(name)).unwrap().permissions().mode() & 0o777, 0o755);
        }
    }
}
