//! What is parsed for a machine that joins an AKS cluster.

#[path = "../../../crates/translate/src/aks_node/admin_credential.rs"]
mod admin_credential;
#[path = "../../../crates/translate/src/aks_node/join_configuration.rs"]
mod join_configuration;
#[path = "../../../crates/translate/src/aks_node/user_data.rs"]
mod user_data;

use capaso_plan::Problem;
use serde_json::Value;

use self::user_data::UserData;

/// The seeds have it where real data has a secret.
const SECRET: &str = "hunter2";
const KUBECONFIG: &[u8] = b"users: [{user: {token: the-admins-hunter2-token}}]";

fn is_accepted<T>(result: Result<T, Problem>) -> bool {
    assert!(result.as_ref().err().is_none_or(|it| !it.message.contains(SECRET)));
    result.is_ok()
}

/// The data that the VM gets holds exactly the JoinConfiguration that was meant, whatever text that
/// has, and a refusal quotes nothing.
pub fn bootstrap_data(data: &[u8]) -> bool {
    let rewrite = || {
        admin_credential::check_absent(&[KUBECONFIG], data)?;
        let mut data = UserData::parse(data)?;
        let mut meant = data.join_configuration()?;
        let discovery = join_configuration::discover_by_file(&mut meant, b"authority")?;
        join_configuration::configure_kubelet(&mut meant, Default::default(), Some(30))?;
        data.replace(&meant, &discovery.kubeconfig)?;

        let kubeconfig: Value = serde_saphyr::from_str(&discovery.kubeconfig).expect("it is YAML");
        assert_eq!(
            kubeconfig["clusters"][0]["cluster"]["server"],
            format!("https://{}", discovery.endpoint)
        );
        assert_eq!(
            UserData::parse(&data.into_bytes()).and_then(|it| it.join_configuration()),
            Ok(meant)
        );
        Ok(())
    };
    is_accepted(rewrite())
}

/// Any kubeconfig can be searched for in itself. It counts as accepted if a credential is found.
pub fn kubeconfig(data: &[u8]) -> bool {
    !is_accepted(admin_credential::check_absent(&[data], data))
}
