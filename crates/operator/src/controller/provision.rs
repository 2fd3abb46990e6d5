//! The steps that create objects. Each can be repeated, and finishes what an interrupted one began.

use firesteel_api::{Application, labels};
use firesteel_contract::Credentials;
use futures::future::{join, join_all, try_join_all};
use k8s_openapi::api::core::v1;
use kube::api::Preconditions;
use serde_json::Value;
use uuid::Uuid;

use super::api::{Error, Result};
use super::pass::Pass;
use crate::kinds::{self, Object};
use crate::plan::{Event, Pod, Provisioned};
use crate::pods::Attempt;

impl<'a> Pass<'a> {
    pub fn application(&self) -> Result<&Application> {
        Ok(self.view.intent.application.as_ref().map_err(Clone::clone)?)
    }

    /// The operator watches no claims, so it asks how the user's may be mounted.
    async fn attempt(&self, submission: &str) -> Result<Attempt<'a>> {
        let mut app = self.application()?.clone();
        app.successes = self.view.status.successful_attempts.unwrap_or(0);
        let mut attempt = Attempt::new(&app, self.view.config, submission)?;
        if let Some(name) = attempt.users_claim() {
            let claim = self.api(kinds::CLAIM).get::<v1::PersistentVolumeClaim>(name).await?;
            attempt.set_claim_modes(claim.and_then(|claim| claim.spec?.access_modes).unwrap_or_default())?;
        }
        Ok(attempt)
    }

    fn record(&self, event: Event) {
        self.context.operator.recorder.record(kinds::APPLICATION, &self.view.metadata, event);
    }

    pub async fn create_driver(&mut self, ticket: &str) -> Result<()> {
        let submission = Uuid::new_v4().to_string();
        let attempt = self.attempt(&submission).await?;
        let (driver, around) = (attempt.driver(ticket)?, attempt.surroundings(None)?);
        attempt.check()?;
        self.ensure_all(&around.before_driver).await?;
        let created = self.create_pods(vec![driver]).await;
        if matches!(created, Err(Error::Refused(_))) {
            // A pod group with no pod would hold its place in the scheduler's queue.
            let made = around.before_driver.iter().map(|object| object.kind.reference(object.name()));
            self.delete_objects(
                &made.filter(|object| around.temporary.contains(object)).collect::<Vec<_>>(),
                &submission,
            )
            .await?;
        }
        created
    }

    pub async fn provision(&mut self, driver: &Pod) -> Result<()> {
        let attempt = self.attempt(&driver.submission).await?;
        let mut around = attempt.surroundings(Some(&driver.uid))?;
        around.required.append(&mut around.before_driver);
        let required = async {
            self.ensure_all(&around.required).await?;
            self.ensure(&attempt.launch_object(Some(&driver.uid), Credentials::generate()?)?).await
        };
        let (required, optional) =
            join(required, join_all(around.optional.iter().map(|object| self.ensure(object)))).await;
        required?;
        attempt
            .why_on_one_node()
            .into_iter()
            .for_each(|why| self.record(Event::normal("PodsOnOneNode", why)));

        let (info, mut ui_address) = (&around.driver_info, None);
        for (object, outcome) in around.optional.iter().zip(optional) {
            match outcome {
                Ok(service)
                    if object.kind == kinds::SERVICE
                        && info.web_ui_service_name.as_deref() == Some(object.name()) =>
                {
                    ui_address = service["spec"]["clusterIP"]
                        .as_str()
                        .zip(info.web_ui_port)
                        .map(|(ip, port)| format!("{ip}:{port}"));
                }
                Ok(_) => {}
                Err(error) => {
                    let message = format!(
                        "{} {} was not created, and the application runs without it: {error}",
                        object.kind.name,
                        object.name()
                    );
                    self.record(Event::warning("FailedCreate", message));
                }
            }
        }
        self.view.memory.provisioned =
            Some(Provisioned { submission: driver.submission.clone(), ui_address });
        Ok(())
    }

    pub async fn create_executors(&mut self, ids: &[u32]) -> Result<()> {
        let mut attempt = self.attempt(self.view.status.submission_id.as_deref().unwrap_or_default()).await?;
        self.view
            .driver()
            .and_then(|driver| driver.images.as_ref())
            .inspect(|images| attempt.keep_images(images));
        // Against a full quota, one request is enough to learn that it is still full.
        let (first, rest) = ids.split_at(usize::from(ids.len() > 4));
        for ids in [first, rest] {
            self.create_pods(
                ids.iter().map(|id| attempt.executor(*id)).collect::<std::result::Result<_, _>>()?,
            )
            .await?;
        }
        Ok(())
    }

    async fn create_pods(&mut self, pods: Vec<v1::Pod>) -> Result<()> {
        let (api, mut outcome) = (self.api(kinds::POD), Ok(()));
        for created in join_all(pods.iter().map(|pod| api.create::<v1::Pod>(pod))).await {
            match created.map(|pod| Pod::summarize(&pod)) {
                Ok(Some((_, pod))) => {
                    self.context.index.lock().expect(&self.namespace, &self.name, pod.clone());
                    self.view.pods.push(pod);
                }
                Ok(None) => {
                    let problem =
                        "an admission webhook removed the labels by which the operator finds its pods";
                    outcome = Err(Error::Refused(crate::plan::Refusal::Rejected(problem.into())));
                }
                Err(error) => outcome = Err(error.judged(kinds::POD)),
            }
        }
        outcome
    }

    async fn ensure_all(&self, objects: &[Object]) -> Result<()> {
        try_join_all(objects.iter().map(|object| self.ensure(object))).await.map(drop)
    }

    /// Creates an object, unless this attempt has it. One that an earlier attempt left is replaced.
    async fn ensure(&self, object: &Object) -> Result<Value> {
        let api = self.api(object.kind);
        let conflict = match api.create(object).await {
            Err(error) if error.is_conflict() => error,
            created => return created.map_err(|error| error.judged(object.kind)),
        };
        // A Secret's name is the attempt's alone, and a claim holds data.
        if [kinds::SECRET, kinds::CLAIM].contains(&object.kind) {
            return if conflict.is_already_exists() { Ok(Value::Null) } else { Err(conflict) };
        }
        let Some(existing) = api.get::<Value>(object.name()).await? else { return Err(conflict) };
        let is_same =
            |label: &str| existing["metadata"]["labels"][label] == object.body["metadata"]["labels"][label];
        if is_same(labels::SUBMISSION_ID) {
            return Ok(existing);
        }
        let owner = &existing["metadata"]["ownerReferences"][0];
        if owner["kind"] != kinds::APPLICATION.name || owner["name"] != *self.name {
            return Err(conflict.judged(object.kind));
        }
        let uid = existing["metadata"]["uid"].as_str().map(str::to_owned);
        api.delete(object.name(), Preconditions { uid, resource_version: None }).await?;
        api.create(object).await.map_err(|error| error.judged(object.kind))
    }
}
