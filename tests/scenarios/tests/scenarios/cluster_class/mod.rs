//! ClusterClass, with Cluster API's topology controller, on both APIs.

/// Makes a test for each API of an `async fn(Api)`.
macro_rules! on_both_apis {
    ($scenario:ident) => {
        mod $scenario {
            #[tokio::test]
            async fn classic() {
                super::$scenario(super::Api::Classic).await;
            }

            #[tokio::test]
            async fn aso_native() {
                super::$scenario(super::Api::AsoNative).await;
            }
        }
    };
}

mod adoption;
mod changes;
mod flavors;
mod hooks;
pub mod topology;
mod two_clusters;
