//! Every call is made by a child process whose environment leads only to the simulated Azure.

use std::collections::BTreeMap;
use std::time::Duration;
use std::{env, fs, process, thread};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use jiff::Timestamp;
use ring::signature::{RSA_PSS_2048_8192_SHA256, UnparsedPublicKey};
use rsa::pkcs8::EncodePrivateKey;
use serde_json::{Value, json};
use simulated_azure::{Azure, Endpoint, Proof};
use tempfile::TempDir;

const TENANT: &str = "11111111-1111-1111-1111-111111111111";
const CLIENT: &str = "22222222-2222-2222-2222-222222222222";
const AUTHORITY: &str = "https://login.microsoftonline.us/";
const SCOPE: &str = "6dae42f8-4368-4678-94ff-3960e28e3630/.default";

type Answer = Result<(String, Timestamp), String>;

struct World {
    azure: Azure,
    folder: TempDir,
    variables: BTreeMap<&'static str, String>,
    _endpoint: Endpoint,
}

impl World {
    /// In the child, which runs the same test, this makes the call and exits.
    async fn start() -> Self {
        if let Ok(credential) = env::var("ENTRA_TEST_CREDENTIAL") {
            let answer =
                super::token(&serde_json::from_str(&credential).unwrap(), AUTHORITY, SCOPE).await;
            fs::write("answer.json", json!(answer).to_string()).unwrap();
            process::exit(0);
        }
        let azure = Azure::new();
        let endpoint = azure.serve().await.unwrap();
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("ca.pem"), endpoint.ca_pem()).unwrap();
        let variables = BTreeMap::from([
            ("HTTPS_PROXY", endpoint.proxy_url().to_owned()),
            ("SSL_CERT_FILE", "ca.pem".to_owned()),
            ("IDENTITY_ENDPOINT", endpoint.identity_endpoint().to_owned()),
            ("IDENTITY_HEADER", "any".to_owned()),
        ]);
        Self { azure, folder, variables, _endpoint: endpoint }
    }

    async fn ask(&self, keys: &[(&str, &str)]) -> Answer {
        let always = [("AZURE_TENANT_ID", TENANT), ("AZURE_CLIENT_ID", CLIENT)];
        let credential: BTreeMap<_, _> =
            always.iter().chain(keys).map(|(k, v)| (k, v.as_bytes())).collect();
        let mut child = process::Command::new(env::current_exe().unwrap());
        child
            .args(["--exact", thread::current().name().unwrap()])
            .current_dir(&self.folder)
            .env_clear()
            .envs(&self.variables)
            .env("ENTRA_TEST_CREDENTIAL", json!(credential).to_string());
        let output = tokio::task::spawn_blocking(move || child.output()).await.unwrap().unwrap();
        assert!(output.status.success(), "{output:?}");
        serde_json::from_slice(&fs::read(self.folder.path().join("answer.json")).unwrap()).unwrap()
    }

    async fn proof(&self, keys: &[(&str, &str)]) -> Proof {
        let (token, _) = self.ask(keys).await.unwrap();
        let issued = self.azure.token(&token).unwrap();
        assert_eq!(issued.client_id, CLIENT);
        issued.proof
    }

    async fn refused(&self, keys: &[(&str, &str)], words: &str) {
        let error = self.ask(keys).await.unwrap_err();
        assert!(error.contains(words), "{error}");
        assert_eq!(self.azure.tokens(CLIENT), []);
    }
}

#[tokio::test]
async fn a_client_secret_gets_a_token_from_the_given_authority() {
    let world = World::start().await;
    world.azure.set_token_lifetime(CLIENT, Duration::from_secs(7200));
    let (token, expiry) =
        world.ask(&[("AZURE_CLIENT_SECRET", "a&b=c"), ("AUTH_MODE", "podidentity")]).await.unwrap();

    let issued = world.azure.token(&token).unwrap();
    assert_eq!(issued.proof, Proof::Secret("a&b=c".into()));
    assert_eq!(issued.authority_host, "login.microsoftonline.us");
    assert_eq!((&*issued.tenant_id, &*issued.scope), (TENANT, SCOPE));
    let difference = expiry.duration_since(issued.expires_at.try_into().unwrap());
    assert!(difference.as_secs().abs() < 60, "{difference:?}");
}

#[tokio::test]
async fn a_wrong_secret_gives_entras_code_and_nothing_that_varies() {
    let world = World::start().await;
    world.azure.register_client(CLIENT, "right");
    let error = world.ask(&[("AZURE_CLIENT_SECRET", "stale")]).await.unwrap_err();
    assert_eq!(error, "Entra refused a token with AADSTS7000215: the client secret is wrong");
}

#[tokio::test]
async fn a_certificate_signs_an_assertion_that_its_public_key_verifies() {
    let world = World::start().await;
    let key =
        rsa::RsaPrivateKey::new(&mut rsa::rand_core::OsRng, 2048).unwrap().to_pkcs8_der().unwrap();
    let key_pem = format!(
        "-----BEGIN PRIVATE KEY-----\n{}\n-----END PRIVATE KEY-----\n",
        STANDARD.encode(key.as_bytes())
    );
    let pair = rcgen::KeyPair::from_pem(&key_pem).unwrap();
    let own = rcgen::CertificateParams::default().self_signed(&pair).unwrap();
    let other = rcgen::generate_simple_self_signed([]).unwrap().cert.pem();

    world
        .refused(
            &[("AZURE_CLIENT_CERTIFICATE", &format!("{other}{key_pem}"))],
            "no certificate for its",
        )
        .await;

    let chain = format!("{other}{key_pem}{}", own.pem());
    let Proof::Assertion(jwt) = world.proof(&[("AZURE_CLIENT_CERTIFICATE", &chain)]).await else {
        panic!("no assertion was sent");
    };
    let (message, signature) = jwt.rsplit_once('.').unwrap();
    let decode = |part| URL_SAFE_NO_PAD.decode(part).unwrap();
    UnparsedPublicKey::new(&RSA_PSS_2048_8192_SHA256, pair.public_key_raw())
        .verify(message.as_bytes(), &decode(signature))
        .unwrap();
    let parts: Vec<Value> =
        message.split('.').map(|part| serde_json::from_slice(&decode(part)).unwrap()).collect();
    let thumbprint = ring::digest::digest(&ring::digest::SHA256, own.der());
    assert_eq!(parts[0]["x5t#S256"], URL_SAFE_NO_PAD.encode(thumbprint));
    assert_eq!(parts[1]["aud"], format!("{AUTHORITY}{TENANT}/oauth2/v2.0/token"));
    assert_eq!(parts[1]["sub"], CLIENT);
}

#[tokio::test]
async fn workload_identity_sends_the_pods_token() {
    let mut world = World::start().await;
    world.refused(&[], "needs AZURE_FEDERATED_TOKEN_FILE").await;

    world.variables.insert("AZURE_FEDERATED_TOKEN_FILE", "federated".into());
    world.refused(&[], "from file federated").await;

    fs::write(world.folder.path().join("federated"), "head.claims.signature").unwrap();
    assert_eq!(world.proof(&[]).await, Proof::Assertion("head.claims.signature".into()));
}

#[tokio::test]
async fn a_managed_identity_asks_its_endpoint() {
    let world = World::start().await;
    assert_eq!(world.proof(&[("AUTH_MODE", "podidentity")]).await, Proof::ManagedIdentity);
}

#[tokio::test]
async fn a_server_of_an_unknown_ca_never_gets_the_secret() {
    let world = World::start().await;
    let stranger = rcgen::generate_simple_self_signed([]).unwrap().cert.pem();
    fs::write(world.folder.path().join("ca.pem"), stranger).unwrap();
    let words = "cannot reach login.microsoftonline.us: invalid peer certificate";
    world.refused(&[("AZURE_CLIENT_SECRET", "secret")], words).await;
}

#[tokio::test]
async fn an_unusable_credential_names_its_key() {
    let world = World::start().await;
    for (key, value) in [
        ("AZURE_TENANT_ID", ""),
        ("AZURE_CLIENT_SECRET", ""),
        ("AZURE_CLIENT_CERTIFICATE", "not PEM"),
        ("AZURE_USER_ASSIGNED_IDENTITY_CREDENTIALS", "/credentials.json"),
        ("AUTH_MODE", "password"),
    ] {
        world.refused(&[(key, value)], key).await;
    }
}
