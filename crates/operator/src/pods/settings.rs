//! Gives `spark.kubernetes.*` settings the effect on a pod that they have under `spark-submit`.

use firesteel_api::resource::{Engine, StringMap};
use firesteel_api::{Application, Invalid, Role, labels};
use k8s_openapi::api::core::v1::{EnvVarSource, SecretKeySelector};

use super::Attempt;
use super::draft::{Draft, at, cpu, secret};
use super::names::volume_name;

const BLOCK_PORT: i32 = 7079;

/// `spark-submit` acts on these with files or classes of the machine that it runs on. The operator
/// opens nothing that a manifest names.
const NEED_THE_SUBMITTER: [(&str, &str); 8] = [
    ("driver.podTemplateFile", "use driver.template"),
    ("executor.podTemplateFile", "use executor.template"),
    ("driver.pod.featureSteps", "use driver.template, or batchScheduler for Volcano"),
    ("driver.pod.excludedFeatureSteps", "use driver.template"),
    ("kerberos.krb5.path", "use spark.kubernetes.kerberos.krb5.configMapName"),
    ("authenticate.driver.caCertFile", "mount it, and use authenticate.driver.mounted.caCertFile"),
    ("authenticate.driver.clientCertFile", "mount it, and use authenticate.driver.mounted.clientCertFile"),
    ("authenticate.driver.clientKeyFile", "mount it, and use authenticate.driver.mounted.clientKeyFile"),
];

pub fn check(app: &Application) -> Result<(), Invalid> {
    for (key, advice) in NEED_THE_SUBMITTER.map(|(key, advice)| (format!("spark.kubernetes.{key}"), advice)) {
        if app.setting(&key).is_some() {
            return Err(Invalid::setting(
                &key,
                format!("this needs a file or class in the operator's pod; {advice}"),
            ));
        }
    }
    Ok(())
}

impl Attempt<'_> {
    /// The labels that the operator and Spark find a pod by.
    pub(super) fn pod_labels(&self, role: Role) -> StringMap {
        let ours = [
            (labels::LAUNCHED, "true".to_owned()),
            (labels::ROLE, role.to_string()),
            (labels::APP_ID, self.app_id()),
            (labels::SPARK_APP_NAME, self.app.name.clone()),
        ];
        let version = self.app.spec.spark_version.clone().map(|version| (labels::SPARK_VERSION, version));
        self.labels()
            .into_iter()
            .chain(ours.into_iter().chain(version).map(|(key, value)| (key.to_owned(), value)))
            .collect()
    }

    pub(super) fn millicores(&self, role: Role) -> Result<u64, Invalid> {
        // A native driver mostly waits, and should not keep a core from the executors.
        let default = if (self.app.engine, role) == (Engine::Native, Role::Driver) { "100m" } else { "1" };
        let cores = self.app.setting(&format!("spark.{role}.cores"));
        let cpu = self.app.role_setting(role, "request.cores").or(cores).unwrap_or(default).trim();
        let count =
            cpu.strip_suffix('m').map_or_else(|| cpu.parse().map(|cores: f64| cores * 1000.0), str::parse);
        let blame =
            || Invalid::new(format!("spec.{role}.coreRequest"), format!("{cpu:?} is not an amount of CPU"));
        Ok(count.ok().filter(|count| (0.0..1e9).contains(count)).ok_or_else(blame)?.round() as u64)
    }

    pub(super) fn node_selector(&self, role: Role) -> StringMap {
        let mut selector = self.settings("spark.kubernetes.node.selector.");
        selector.extend(self.settings(&format!("spark.kubernetes.{role}.node.selector.")));
        selector.extend(self.app.fields(role).node_selector.clone());
        selector
    }

    pub(super) fn port(&self, key: &str, default: i32) -> Result<i32, Invalid> {
        Ok(self.app.parsed_setting::<u16>(key)?.filter(|port| *port != 0).map_or(default, i32::from))
    }

    /// The ports of a role's main container, by name.
    pub(super) fn ports(&self, role: Role) -> Result<Vec<(&'static str, i32)>, Invalid> {
        let rpc = ("driver-rpc-port", self.rpc_port()?);
        let ui = (super::UI_PORT_NAME, self.ui_port()?);
        Ok(match (self.app.engine, role) {
            (Engine::Native, Role::Driver) => vec![rpc, ui],
            (_, Role::Executor) => vec![("blockmanager", self.block_port()?), ui],
            (Engine::Spark, Role::Driver) => {
                let connect = ("spark-connect", self.port("spark.connect.grpc.binding.port", 15002)?);
                vec![
                    rpc,
                    ("blockmanager", self.port("spark.driver.blockManager.port", BLOCK_PORT)?),
                    ui,
                    connect,
                ]
            }
        })
    }

    pub(super) fn rpc_port(&self) -> Result<i32, Invalid> {
        self.port("spark.driver.port", 7078)
    }

    pub(super) fn block_port(&self) -> Result<i32, Invalid> {
        self.port("spark.blockManager.port", BLOCK_PORT)
    }

    pub(super) fn ui_port(&self) -> Result<i32, Invalid> {
        self.port("spark.ui.port", 4040)
    }
}

pub fn apply(attempt: &Attempt, draft: &mut Draft, executor: Option<u32>) -> Result<(), Invalid> {
    let (app, role) = (&attempt.app, draft.role);
    let own = |topic: &str| attempt.settings(&format!("spark.kubernetes.{role}.{topic}."));
    let executor_id = executor.map(|id| id.to_string());

    own("label").iter().chain(&attempt.pod_labels(role)).for_each(|(key, value)| draft.label(key, value));
    executor_id.iter().for_each(|id| draft.label(labels::EXECUTOR_ID, id));
    for (key, value) in own("annotation") {
        let value = value.replace("{{APP_ID}}", &attempt.app_id());
        draft.annotate(&key, value.replace("{{EXECUTOR_ID}}", executor_id.as_deref().unwrap_or_default()));
    }

    let text = |key: &str| app.setting(&format!("spark.kubernetes.{key}")).map(str::to_owned);
    let image = text(&format!("{role}.container.image"));
    draft.main.image = image.or(draft.main.image.take());
    draft.main.image_pull_policy = text("container.image.pullPolicy").or(draft.main.image_pull_policy.take());
    let pull_secrets = app.parsed_setting::<Vec<String>>("spark.kubernetes.container.image.pullSecrets")?;
    pull_secrets.iter().flatten().for_each(|name| draft.pull_with(name));

    draft.spec.restart_policy = Some("Never".into());
    let scheduler = text(&format!("{role}.scheduler.name")).or_else(|| text("scheduler.name"));
    draft.spec.scheduler_name = scheduler.or(draft.spec.scheduler_name.take());
    let account = text(&format!("authenticate.{role}.serviceAccountName"));
    draft.spec.service_account_name = account.or(draft.spec.service_account_name.take());
    for (key, value) in attempt.node_selector(role) {
        draft.spec.node_selector.get_or_insert_default().insert(key, value);
    }

    attempt.ports(role)?.into_iter().for_each(|(name, port)| draft.port(name, port, "TCP"));
    resources(attempt, draft)?;
    attempt.settings(role.env_prefix()).iter().for_each(|(name, value)| draft.env(name, value));
    for (variable, reference) in own("secretKeyRef") {
        let blame = || {
            Invalid::setting(&format!("spark.kubernetes.{role}.secretKeyRef.{variable}"), "write SECRET:KEY")
        };
        let (name, key) = reference.split_once(':').ok_or_else(blame)?;
        let selector = SecretKeySelector { name: name.into(), key: key.into(), optional: None };
        draft.env_from(&variable, EnvVarSource { secret_key_ref: Some(selector), ..EnvVarSource::default() });
    }
    own("secrets")
        .iter()
        .for_each(|(name, path)| draft.mount(secret(&volume_name(name, "volume"), name), at(path)));
    Ok(())
}

fn resources(attempt: &Attempt, draft: &mut Draft) -> Result<(), Invalid> {
    let (app, role) = (&attempt.app, draft.role);
    draft.request("cpu", cpu(attempt.millicores(role)?));
    app.role_setting(role, "limit.cores").iter().for_each(|cores| draft.limit("cpu", cores));
    draft.request("memory", app.memory(role).request);
    draft.limit("memory", app.memory(role).limit);
    let prefix = format!("spark.{role}.resource.");
    for (name, amount) in
        app.conf.with_prefix(&prefix).filter_map(|(key, amount)| Some((key.strip_suffix(".amount")?, amount)))
    {
        let key = format!("{prefix}{name}.vendor");
        let vendor = app
            .setting(&key)
            .ok_or_else(|| Invalid::setting(&key, "a resource needs its vendor, such as nvidia.com"))?;
        draft.limit(&format!("{vendor}/{name}"), amount);
    }
    Ok(())
}
