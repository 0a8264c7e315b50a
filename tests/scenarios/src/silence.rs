//! capaso's requests, as the API server's audit log has them. Watches and the lease never count.

use std::time::Duration;

use capaso_bed::Request;

use crate::{OrFail, World};

/// Longer than the other controllers take to answer a change, which may wake capaso again.
const QUIET: Duration = Duration::from_secs(1);

impl World {
    /// All that this world's capaso has asked for, across restarts, oldest first.
    pub fn requests(&self) -> Vec<Request> {
        self.controller().requests().or_fail()
    }

    /// Those of the [`requests`](Self::requests) that create, change or delete.
    pub fn writes(&self) -> Vec<Request> {
        self.requests().into_iter().filter(Request::is_write).collect()
    }

    /// Waits until capaso has been idle, and made no request, for a quiet period.
    #[track_caller]
    pub fn settle(&self) -> impl Future<Output = ()> {
        self.context.within("capaso to settle".to_owned(), async {
            loop {
                if !self.controller().is_idle().await? {
                    tokio::time::sleep(QUIET / 10).await;
                } else if self.during_quiet_period().await.is_empty()
                    && self.controller().is_idle().await?
                {
                    return Ok(());
                }
            }
        })
    }

    /// Lets capaso [settle](Self::settle), and fails if it makes a request in the period after that.
    #[track_caller]
    pub fn assert_silent(&self) -> impl Future<Output = ()> {
        let settled = self.settle();
        let silent = self.context.within("silence".to_owned(), async {
            let requests = self.during_quiet_period().await;
            anyhow::ensure!(requests.is_empty(), "a settled capaso asked for {requests:#?}");
            Ok(())
        });
        async {
            settled.await;
            silent.await;
        }
    }

    /// Lets capaso settle, restarts it, lets it settle again, and returns what the new one wrote.
    #[track_caller]
    pub fn writes_after_restart(&self) -> impl Future<Output = Vec<Request>> {
        let (before, after) = (self.settle(), self.settle());
        async {
            before.await;
            let earlier = self.writes().len();
            self.restart_controller().await;
            after.await;
            self.writes().split_off(earlier)
        }
    }

    async fn during_quiet_period(&self) -> Vec<Request> {
        let earlier = self.requests().len();
        tokio::time::sleep(QUIET).await;
        self.requests().split_off(earlier)
    }
}
