//! One pass over one application: performs the planner's steps until it says to wait.

use std::time::Duration;

use firesteel_api::resource::SparkApplicationStatus;
use firesteel_api::{Application, Role};
use futures::future::try_join_all;
use k8s_openapi::api::core::v1;
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;
use kube::api::{ListParams, ObjectList, Patch, Preconditions};
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::api::{Collection, Error, Result, optional};
use super::applications::Applications;
use super::stored::StoredApplication;
use crate::kinds::{self, Kind};
use crate::plan::{self, Diagnosis, Findings, Intent, Memory, Pod, Refusal, Stall, Step, View};
use crate::pods::container_name;

/// After so many steps the application goes to the back of the queue.
const MOST_STEPS: usize = 25;

/// What the operator remembers of an application between passes. Losing it costs only requests.
#[derive(Default)]
pub struct Memo {
    /// How many passes in a row have failed.
    pub failures: u32,
    memory: Memory,
    /// The versions that our own writes have replaced. The cache may still hold one of them.
    superseded: Vec<String>,
}

pub struct Pass<'a> {
    pub context: &'a Applications,
    pub namespace: String,
    pub name: String,
    pub view: View<'a>,
    superseded: &'a mut Vec<String>,
}

impl<'a> Pass<'a> {
    /// Returns when to look again if nothing changes.
    pub async fn run(
        context: &'a Applications,
        app: &StoredApplication,
        memo: &'a mut Memo,
    ) -> Result<Option<Duration>> {
        if app.metadata.resource_version.as_ref().is_some_and(|version| memo.superseded.contains(version)) {
            return Ok(None);
        }
        memo.superseded.clear();
        let (config, namespace, name) =
            (&context.operator.config, app.namespace().unwrap_or_default(), app.name_any());
        let view = View {
            config,
            metadata: app.metadata.clone(),
            intent: Intent::new(config, &app.metadata, &app.spec.parse()),
            status: app.status.clone(),
            pods: context.index.lock().pods(&namespace, &name),
            now: Timestamp::now(),
            memory: std::mem::take(&mut memo.memory),
            found: Findings::default(),
        };
        let mut pass = Self { context, namespace, name, view, superseded: &mut memo.superseded };
        let outcome = pass.follow_plan().await;
        memo.memory = pass.view.memory;
        outcome
    }

    async fn follow_plan(&mut self) -> Result<Option<Duration>> {
        for _ in 0..MOST_STEPS {
            self.view.now = Timestamp::now();
            let performed = match plan::plan(&self.view) {
                Step::Wait(timer) => return Ok(timer),
                Step::DeleteApplication => return self.delete_application().await.map(|()| None),
                Step::StoreDefaults(spec) => return self.store_defaults(spec).await.map(|()| None),
                Step::Refresh if !self.refresh().await? => return Ok(None),
                Step::Refresh => Ok(()),
                Step::WriteStatus(status) => self.write_status(*status).await,
                Step::CreateDriver(ticket) => self.create_driver(&ticket).await,
                Step::Provision(driver) => self.provision(&driver).await,
                Step::CreateExecutors(ids) => self.create_executors(&ids).await,
                Step::Resize(pods) => self.resize(&pods).await,
                Step::Diagnose(pod) => self.diagnose(&pod).await,
                Step::Poll(driver) => {
                    self.poll(&driver).await;
                    Ok(())
                }
                Step::Stop(pods) => self.stop(&pods).await,
                Step::Delete(pods) => self.delete(&pods).await,
                Step::CleanUp => self.clean_up().await,
            };
            match performed {
                Err(Error::Refused(refusal)) => self.view.found.refusal = Some(refusal),
                performed => performed?,
            }
        }
        Ok(Some(Duration::ZERO))
    }

    pub fn api(&self, kind: &'static Kind) -> Collection<'a> {
        Collection::new(&self.context.operator.client, kind, &self.namespace)
    }

    /// Tells whether the application is still there.
    async fn refresh(&mut self) -> Result<bool> {
        let app = self.api(kinds::APPLICATION).get::<StoredApplication>(&self.name).await?;
        let Some(app) = app.filter(|app| app.metadata.uid == self.view.metadata.uid) else {
            return Ok(false);
        };
        let driver_name =
            app.status.driver_info.pod_name.clone().unwrap_or_else(|| format!("{}-driver", self.name));
        let driver = self.api(kinds::POD).get::<v1::Pod>(&driver_name).await?;
        let driver = driver.as_ref().and_then(Pod::summarize).map(|(_, driver)| driver);
        self.view.refresh(app.metadata, &app.spec.parse(), app.status, driver);
        Ok(true)
    }

    async fn write_status(&mut self, status: SparkApplicationStatus) -> Result<()> {
        let version = self.api(kinds::APPLICATION).write_status(&self.view.metadata, &status).await?;
        let state = status.application_state.state;
        if state != self.view.status.application_state.state {
            tracing::info!("{}/{} is {state}", self.namespace, self.name);
        }
        self.context.operator.metrics.status_written(&self.view, &status);
        for event in plan::events(&self.view, &status) {
            self.context.operator.recorder.record(kinds::APPLICATION, &self.view.metadata, event);
        }
        let replaced = std::mem::replace(&mut self.view.metadata.resource_version, version);
        self.superseded.extend(
            replaced.filter(|replaced| Some(replaced) != self.view.metadata.resource_version.as_ref()),
        );
        self.view.set_status(status);
        Ok(())
    }

    async fn store_defaults(&self, spec: Value) -> Result<()> {
        let patch =
            json!({"metadata": {"resourceVersion": self.view.metadata.resource_version}, "spec": spec});
        self.api(kinds::APPLICATION)
            .patch::<IgnoredAny>(&self.name, None, Patch::Merge(patch))
            .await
            .map(drop)
    }

    async fn delete_application(&self) -> Result<()> {
        let (uid, resource_version) =
            (self.view.metadata.uid.clone(), self.view.metadata.resource_version.clone());
        self.api(kinds::APPLICATION).delete(&self.name, Preconditions { uid, resource_version }).await
    }

    async fn delete(&mut self, pods: &[Pod]) -> Result<()> {
        let api = self.api(kinds::POD);
        let only = |pod: &Pod| Preconditions { uid: Some(pod.uid.clone()), resource_version: None };
        try_join_all(pods.iter().map(|pod| api.delete(&pod.name, only(pod)))).await?;
        self.view.update_pods(pods, |pod| pod.is_deleting = true);
        Ok(())
    }

    /// A deadline that has passed makes the kubelet end the containers and leave the pod.
    async fn stop(&mut self, pods: &[Pod]) -> Result<()> {
        self.patch_pods(pods, None, json!({"activeDeadlineSeconds": 1})).await?;
        self.view.update_pods(pods, |pod| pod.is_stopping = true);
        Ok(())
    }

    async fn resize(&mut self, pods: &[Pod]) -> Result<()> {
        let limit = self.application()?.memory(Role::Executor).limit;
        let container = json!({"name": container_name(Role::Executor), "resources": {"limits": {"memory": limit.to_string()}}});
        match self
            .patch_pods(pods, Some("resize"), json!({"containers": [container]}))
            .await
            .map_err(|error| error.judged(kinds::POD))
        {
            // The executors work without it, only with less room.
            Err(Error::Refused(Refusal::Rejected(cause))) => {
                let message = format!("spec.executor.memoryLimit cannot be applied: {cause}");
                return Err(Error::Refused(Refusal::ForNow(Stall {
                    reason: "ResizeRefused".into(),
                    message,
                })));
            }
            patched => patched?,
        }
        self.view.update_pods(pods, |pod| pod.memory_limit = Some(limit));
        Ok(())
    }

    async fn patch_pods(&self, pods: &[Pod], subresource: Option<&str>, spec: Value) -> Result<()> {
        let api = self.api(kinds::POD);
        let patch = async |pod: &Pod| {
            let patch = Patch::Strategic(json!({"metadata": {"uid": pod.uid}, "spec": spec}));
            match api.patch::<IgnoredAny>(&pod.name, subresource, patch).await {
                Err(error) if error.is_unserved() => Err(Error::Refused(Refusal::Rejected(
                    "this version of Kubernetes cannot change it".into(),
                ))),
                patched => optional(patched),
            }
        };
        try_join_all(pods.iter().map(&patch)).await.map(drop)
    }

    /// A missing Secret or ConfigMap shows nowhere but in the pod's events.
    async fn diagnose(&mut self, pod: &Pod) -> Result<()> {
        let warnings =
            ListParams::default().fields(&format!("involvedObject.uid={},type=Warning", pod.uid)).match_any();
        let events: ObjectList<v1::Event> = self.api(kinds::EVENT).list(&warnings).await?;
        let latest = events
            .items
            .into_iter()
            .filter(|event| event.reason.as_deref() != Some("FailedScheduling"))
            .max_by_key(|event| event.last_timestamp.clone());
        let stall = latest.and_then(|event| Some(Stall { reason: event.reason?, message: event.message? }));
        self.view.memory.diagnosis = Some(Diagnosis { pod_uid: pod.uid.clone(), time: self.view.now, stall });
        Ok(())
    }

    async fn poll(&mut self, driver: &Pod) {
        let is_dynamic = self.view.intent.application.as_ref().is_ok_and(Application::is_dynamic);
        let polled = self.context.operator.poller.poll(driver, self.view.polled(driver), is_dynamic).await;
        self.view.memory.polled = Some(polled);
    }

    async fn clean_up(&mut self) -> Result<()> {
        self.delete_objects(
            &self.view.status.attempt_objects,
            self.view.status.submission_id.as_deref().unwrap_or_default(),
        )
        .await?;
        self.view.found.cleaned_up = true;
        Ok(())
    }

    pub async fn delete_objects(&self, references: &[String], submission: &str) -> Result<()> {
        let objects = references.iter().filter_map(|reference| Kind::dereference(reference));
        let apis: Vec<_> = objects.map(|(kind, name)| (self.api(kind), name)).collect();
        try_join_all(apis.iter().map(|(api, name)| api.delete_of_attempt(name, submission))).await.map(drop)
    }
}
