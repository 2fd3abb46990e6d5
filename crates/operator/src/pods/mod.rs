//! Builds the objects of one attempt, complete, so that no webhook has to amend them.
//!
//! A pod is made in layers, in the order that Kubeflow's operator has: the role's template (`draft`);
//! Spark's settings (`settings`, `volumes`); what has no setting (`fields`, `checkpoint`, `monitoring`,
//! `gang`); and what the engine needs (`native`, `spark`). `services` and `gang` add what stands around the pods.

mod checkpoint;
mod draft;
mod fields;
mod gang;
mod monitoring;
mod names;
mod native;
mod services;
mod settings;
mod spark;
mod volumes;

use firesteel_api::resource::{DriverInfo, Engine, StringMap};
use firesteel_api::{Application, Invalid, Role, labels};
use firesteel_contract::Credentials;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};
use serde_json::{Value, json};

use crate::Config;
use crate::config::Images;
use crate::kinds::{self, Kind, Object};
use draft::Draft;

/// On a driver, tells which spec and which try it was made for. See `plan::submit`.
pub const TICKET_ANNOTATION: &str = "sparkoperator.k8s.io/ticket";

/// The name of the port of the UI and the metrics.
pub const UI_PORT_NAME: &str = "spark-ui";

/// The container in which R runs.
pub const R_SIDECAR_NAME: &str = "r";

/// On a native driver, the project's images that its attempt uses.
pub const IMAGES_ANNOTATION: &str = "sparkoperator.k8s.io/native-images";

/// The name of a role's main container.
pub fn container_name(role: Role) -> String {
    format!("spark-kubernetes-{role}")
}

/// One attempt of an application, from which its objects are built.
pub struct Attempt<'a> {
    app: Application,
    config: &'a Config,
    /// An executor must run its driver's executable, also once an upgrade has changed the operator's images.
    images: Images,
    id: String,
    /// How the claim of `spec.checkpoint` may be mounted. None, if it does not exist yet.
    claim_modes: Vec<String>,
}

/// What an attempt needs besides its pods.
#[derive(Default)]
pub struct Surroundings {
    /// What a scheduler must find when it first sees the driver.
    pub before_driver: Vec<Object>,
    /// What the driver needs in order to work.
    pub required: Vec<Object>,
    /// What the attempt can do without, such as its UI.
    pub optional: Vec<Object>,
    /// The names in those that status shows.
    pub driver_info: DriverInfo,
    /// Which of all of them, and of the launch object, go when the attempt ends.
    pub temporary: Vec<String>,
}

impl<'a> Attempt<'a> {
    /// `id` is the submission id, a UUID.
    pub fn new(app: &Application, config: &'a Config, id: &str) -> Result<Self, Invalid> {
        let mut attempt = Self {
            app: app.clone(),
            config,
            images: config.images.clone(),
            id: id.to_owned(),
            claim_modes: Vec::new(),
        };
        attempt.set_claim_modes(checkpoint::template_modes(app))?;
        settings::check(app)?;
        volumes::move_scratch_claims_to_settings(&mut attempt.app);
        Ok(attempt)
    }

    /// Takes the value of its driver's [`IMAGES_ANNOTATION`].
    pub fn keep_images(&mut self, annotation: &str) {
        if let Some((engine, r)) = annotation.split_once(' ') {
            (self.images.engine, self.images.r) = (engine.into(), r.into());
        }
    }

    /// Spark's id of the attempt.
    pub fn app_id(&self) -> String {
        format!("spark-{}", self.id.replace('-', ""))
    }

    /// The driver's pod.
    pub fn driver(&self, ticket: &str) -> Result<Pod, Invalid> {
        let mut draft = self.draft(Role::Driver, None)?;
        draft.annotate(TICKET_ANNOTATION, ticket);
        if self.app.engine == Engine::Native {
            draft.annotate(IMAGES_ANNOTATION, format!("{} {}", self.images.engine, self.images.r));
        }
        Ok(draft.finish())
    }

    /// An executor's pod, on the native engine. Apache Spark's driver makes its own.
    pub fn executor(&self, id: u32) -> Result<Pod, Invalid> {
        self.draft(Role::Executor, Some(id)).map(Draft::finish)
    }

    fn draft(&self, role: Role, executor: Option<u32>) -> Result<Draft, Invalid> {
        let mut draft = Draft::from_template(self.app.fields(role), role);
        draft.metadata.name = Some(executor.map_or_else(|| self.driver_name(), |id| self.executor_name(id)));
        draft.metadata.namespace = Some(self.app.namespace.clone());
        draft.metadata.owner_references = Some(vec![self.owner()]);
        settings::apply(self, &mut draft, executor)?;
        volumes::apply(self, &mut draft, executor)?;
        self.complete(&mut draft)?;
        match self.app.engine {
            Engine::Native => native::apply(self, &mut draft, executor)?,
            Engine::Spark => spark::apply_to_driver(self, &mut draft)?,
        }
        Ok(draft)
    }

    /// The layers that no setting of Spark's stands for.
    fn complete(&self, draft: &mut Draft) -> Result<(), Invalid> {
        fields::apply(&self.app, draft);
        checkpoint::mount(self, draft);
        monitoring::apply(self, draft);
        gang::apply(self, draft)
    }

    /// The objects around the pods. `driver_uid` is known once the driver exists.
    pub fn surroundings(&self, driver_uid: Option<&str>) -> Result<Surroundings, Invalid> {
        let mut objects = Surroundings::default();
        gang::add_group(self, &mut objects)?;
        services::add_all(self, &mut objects, driver_uid)?;
        objects.optional.extend(services::disruption_budget(self));
        objects.required.extend(monitoring::config_map(self));

        let temporary = objects.before_driver.iter().chain(&objects.required).chain(&objects.optional);
        objects.temporary = temporary.map(|object| object.kind.reference(object.name())).collect();
        if self.app.engine == Engine::Native {
            objects.temporary.push(kinds::SECRET.reference(&self.launch_name()));
        }
        objects.before_driver.extend(checkpoint::claim(self));
        objects.required.extend(volumes::driver_claims(self, driver_uid)?);
        Ok(objects)
    }

    /// The Secret or ConfigMap with the attempt's settings. Every pod that the operator makes mounts
    /// it, so none can start before it exists.
    pub fn launch_object(
        &self,
        driver_uid: Option<&str>,
        credentials: Credentials,
    ) -> Result<Object, Invalid> {
        match self.app.engine {
            Engine::Native => native::launch_secret(self, credentials),
            Engine::Spark => spark::config_map(self, driver_uid),
        }
    }

    /// Finds now what would otherwise fail once the driver exists.
    pub fn check(&self) -> Result<(), Invalid> {
        self.launch_object(None, placeholder_credentials()).map(drop)
    }

    /// Every object of the attempt, in the order of creation, with no real credentials in them.
    pub fn render(&self) -> Result<Vec<Value>, Invalid> {
        let around = self.surroundings(None)?;
        let mut objects: Vec<_> = around.before_driver.iter().map(|object| json!(object)).collect();
        objects.push(json!(self.draft(Role::Driver, None)?.finish()));
        objects.extend(around.required.iter().chain(&around.optional).map(|object| json!(object)));
        objects.push(json!(self.launch_object(None, placeholder_credentials())?));
        for id in (1..=self.app.instances).filter(|_| self.app.engine == Engine::Native) {
            objects.push(json!(self.executor(id)?));
        }
        Ok(objects)
    }

    /// What ties an object to the application and the attempt.
    fn labels(&self) -> StringMap {
        [(labels::APP_NAME, &self.app.name), (labels::SUBMISSION_ID, &self.id)]
            .map(|(key, value)| (key.into(), value.clone()))
            .into()
    }

    fn owner(&self) -> OwnerReference {
        OwnerReference {
            api_version: kinds::APPLICATION.api_version.into(),
            kind: kinds::APPLICATION.name.into(),
            name: self.app.name.clone(),
            uid: self.app.uid.clone(),
            controller: Some(true),
            block_owner_deletion: Some(true),
        }
    }

    /// The metadata of an object that the application owns.
    fn metadata(&self, name: String, labels: &StringMap, annotations: &StringMap) -> ObjectMeta {
        let ours = self.labels().into_iter().chain([(labels::CREATED.to_owned(), "true".to_owned())]);
        ObjectMeta {
            name: Some(name),
            namespace: Some(self.app.namespace.clone()),
            labels: Some(labels.clone().into_iter().chain(ours).collect()),
            annotations: (!annotations.is_empty()).then(|| annotations.clone()),
            owner_references: Some(vec![self.owner()]),
            ..ObjectMeta::default()
        }
    }

    fn plain_metadata(&self, name: String) -> ObjectMeta {
        self.metadata(name, &StringMap::new(), &StringMap::new())
    }

    /// Hands an object to the driver's pod, where `spark-submit` would.
    fn owned_by_driver(&self, mut metadata: ObjectMeta, driver_uid: Option<&str>) -> ObjectMeta {
        if self.app.engine == Engine::Spark {
            let (name, uid) = (self.driver_name(), driver_uid.unwrap_or_default().to_owned());
            let owner = OwnerReference {
                api_version: "v1".into(),
                kind: "Pod".into(),
                name,
                uid,
                controller: Some(true),
                block_owner_deletion: None,
            };
            metadata.owner_references = Some(vec![owner]);
        }
        metadata
    }

    /// The settings that start with `prefix`, without it.
    fn settings(&self, prefix: &str) -> StringMap {
        self.app.conf.with_prefix(prefix).map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
    }
}

/// `content` holds the object's other top-level fields. Those that are null are left out, at any depth.
fn object(kind: &'static Kind, metadata: ObjectMeta, content: Value) -> Object {
    let mut body = json!({"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata});
    json_patch::merge(&mut body, &content);
    Object { kind, body }
}

fn placeholder_credentials() -> Credentials {
    let placeholder = || "made for each attempt".to_owned();
    Credentials { authority: placeholder(), certificate: placeholder(), key: placeholder() }
}
