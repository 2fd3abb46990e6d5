use firesteel_contract::abbreviate;
use futures::StreamExt;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use k8s_openapi::jiff::Timestamp;
use kube::Client;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;

use super::api::Collection;
use crate::kinds::{self, Kind};
use crate::plan::Event;

/// Beyond this many waiting events, new ones are dropped. Status says all that they do.
const BACKLOG: usize = 10_000;
const CONCURRENT_WRITES: usize = 2;

/// The name under which Kubeflow's operator sends its events.
const SOURCE: &str = "spark-application-controller";

/// Writes events in the background, so that they never hold up a pass.
pub struct Recorder(mpsc::Sender<Pending>);

struct Pending {
    kind: &'static Kind,
    namespace: String,
    name: String,
    uid: Option<String>,
    time: Timestamp,
    event: Event,
}

impl Recorder {
    pub fn start(client: Client) -> Self {
        let (sender, queue) = mpsc::channel(BACKLOG);
        tokio::spawn(ReceiverStream::new(queue).for_each_concurrent(
            CONCURRENT_WRITES,
            move |pending: Pending| {
                let client = client.clone();
                async move {
                    if let Err(error) = Collection::new(&client, kinds::EVENT, &pending.namespace)
                        .create::<IgnoredAny>(&pending.body())
                        .await
                    {
                        tracing::warn!(
                            "cannot record an event for {}/{}: {error}",
                            pending.namespace,
                            pending.name
                        );
                    }
                }
            },
        ));
        Self(sender)
    }

    pub fn record(&self, kind: &'static Kind, about: &ObjectMeta, event: Event) {
        let (namespace, name) =
            (about.namespace.clone().unwrap_or_default(), about.name.clone().unwrap_or_default());
        let _ = self.0.try_send(Pending {
            kind,
            namespace,
            name,
            uid: about.uid.clone(),
            time: Timestamp::now(),
            event,
        });
    }
}

impl Pending {
    fn body(&self) -> Value {
        let Self { kind, namespace, name, uid, time, event } = self;
        json!({
            "metadata": {"name": format!("{name}.{:x}", time.as_nanosecond())},
            "involvedObject": {"apiVersion": kind.api_version, "kind": kind.name, "namespace": namespace, "name": name, "uid": uid},
            "type": if event.is_warning { "Warning" } else { "Normal" },
            "reason": event.reason,
            "message": abbreviate(&event.message, 1024),
            "source": {"component": SOURCE},
            "firstTimestamp": Time(*time),
            "lastTimestamp": Time(*time),
            "count": 1,
        })
    }
}
