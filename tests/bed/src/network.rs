//! Loopback ports, and a network namespace that has nothing else.
//!
//! The webhook ports of Cluster API and ASO bind every interface. Inside the namespace they are out
//! of reach, and no program can dial out. Neither can a download, so fetch [tools](crate::tools)
//! first. `CAPASO_NETWORK=host` turns this off, which lets `kubectl` in another shell reach the bed.

use std::env;
use std::ffi::OsStr;
use std::net::{Ipv4Addr, TcpListener};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use anyhow::{Context, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

const CHOICE: &str = "CAPASO_NETWORK";

/// A command that runs `program` in a new network namespace; add its arguments.
///
/// `None` if the system allows none, if we are in one already, or if the user chose the host's.
pub fn isolated(program: impl AsRef<OsStr>) -> Option<Command> {
    let unshare = |program: &OsStr| {
        let script = r#"PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@""#;
        let mut command = Command::new("unshare");
        command.args(["--map-root-user", "--net", "/bin/sh", "-c", script, "sh"]).arg(program);
        command.env(CHOICE, "loopback");
        command
    };
    let allowed = || unshare("true".as_ref()).output().is_ok_and(|probe| probe.status.success());
    (env::var_os(CHOICE).is_none() && allowed()).then(|| unshare(program.as_ref()))
}

/// Starts this program over, with the same arguments, in a new network namespace.
///
/// It returns only where [`isolated`] gives `None`, as it does the second time round.
pub fn enter() -> Result<()> {
    match isolated(env::current_exe()?) {
        Some(mut again) => Err(again.args(env::args_os().skip(1)).exec()).context("cannot unshare"),
        None => Ok(()),
    }
}

/// Whether this process is in a namespace that [`isolated`] made.
pub fn is_isolated() -> bool {
    env::var_os(CHOICE).is_some_and(|choice| choice == "loopback")
}

/// A loopback port that is free, and that this process has not handed out lately.
///
/// It lies below the ephemeral range, so no outgoing connection takes it before a child binds it.
pub fn free_port() -> Result<u16> {
    const FIRST: u32 = 12_000;
    const COUNT: u32 = 20_000;
    static NEXT: AtomicU32 = AtomicU32::new(0);

    // Beds that share a network start far apart.
    let start = std::process::id() % COUNT * 7919;
    (0..COUNT)
        .filter_map(|_| {
            u16::try_from(FIRST + (start + NEXT.fetch_add(1, Ordering::Relaxed)) % COUNT).ok()
        })
        .find(|port| TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).is_ok())
        .context("no loopback port is free")
}

pub(crate) async fn is_listening(port: u16) -> bool {
    TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.is_ok()
}

/// The status and body of a plain HTTP GET on loopback.
pub(crate) async fn get(port: u16, path: &str) -> Result<(u16, String)> {
    request("GET", port, path, "").await
}

pub(crate) async fn post(port: u16, path: &str, body: &str) -> Result<(u16, String)> {
    request("POST", port, path, body).await
}

async fn request(method: &str, port: u16, path: &str, body: &str) -> Result<(u16, String)> {
    let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?;
    // An answer to HTTP/1.0 is never chunked, and ends with the connection.
    let head =
        format!("{method} {path} HTTP/1.0\r\nHost: 127.0.0.1\r\nContent-Length: {}", body.len());
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).await?;
    let mut answer = String::new();
    stream.read_to_string(&mut answer).await?;
    let (head, body) = answer.split_once("\r\n\r\n").context("the answer is not HTTP")?;
    let status = head.split(' ').nth(1).context("the answer has no status")?;
    Ok((status.parse()?, body.to_owned()))
}

pub(crate) async fn is_ready(port: u16) -> bool {
    matches!(get(port, "/readyz").await, Ok((200, _)))
}
