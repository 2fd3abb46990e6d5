//! Renders the launch description as pods, for the native engine.

use firesteel_api::resource::Language;
use firesteel_api::{Invalid, Launch, Program, Role, Site, labels};
use firesteel_contract::conf::keys;
use firesteel_contract::{ByteSize, Conf, Credentials, Master, launch};
use k8s_openapi::api::core::v1::{
    Capabilities, Container, SeccompProfile, SecurityContext, Volume, VolumeMount,
};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_128;

use super::draft::{Draft, at, cpu, empty_dir, literal, read_only_at, secret};
use super::volumes::SCRATCH_PREFIX;
use super::{Attempt, R_SIDECAR_NAME, checkpoint, object};
use crate::kinds::{self, Object};

const LAUNCH_FOLDER: &str = "/run/firesteel/launch";
/// Holds the copy of the binary, and the sidecar's socket.
const SHARED_FOLDER: &str = "/run/firesteel/shared";
const SHARED_VOLUME: &str = "firesteel-shared";
const BINARY_IN_IMAGE: &str = "/usr/local/bin/firesteel";
/// The user of our images, and of Apache Spark's.
const USER: i64 = 185;

impl Attempt<'_> {
    fn is_r(&self) -> bool {
        self.app.spec.language == Language::R
    }

    /// Whether the pods run `firesteel` in an image that does not have it.
    fn copies_binary(&self) -> bool {
        let has_own_image = |role| {
            self.app.role_setting(role, "container.image").is_some()
                || Draft::from_template(self.app.fields(role), role).main.image.is_some()
        };
        let runs_firesteel = matches!(self.app.spec.language, Language::SQL | Language::R)
            || matches!(self.app.program, Program::Example(_));
        runs_firesteel && Role::ALL.into_iter().any(has_own_image)
    }

    fn binary(&self) -> String {
        if self.copies_binary() { format!("{SHARED_FOLDER}/firesteel") } else { BINARY_IN_IMAGE.to_owned() }
    }

    fn launch(&self, settings: Conf) -> Launch {
        self.app.launch(Site { firesteel: &self.binary(), folder: LAUNCH_FOLDER, settings })
    }

    /// What the engine's own container may use. Beside R, each has half of the pod's memory.
    fn engine_share(&self, memory: ByteSize) -> ByteSize {
        if self.is_r() { ByteSize::mib(memory.as_mib() / 2) } else { memory }
    }
}

pub fn apply(attempt: &Attempt, draft: &mut Draft, executor: Option<u32>) -> Result<(), Invalid> {
    let Launch { driver, executor: each_executor, .. } = attempt.launch(Conf::default());
    let process = if executor.is_some() { each_executor } else { driver };
    draft.main.command = Some(process.command.iter().map(|word| literal(word)).collect());
    draft.main.args = None;
    for (name, value) in &process.env {
        if !draft.has_env(name) {
            draft.env(name, value);
        }
    }
    if let Some(id) = executor {
        draft.env(launch::EXECUTOR_ID_VARIABLE, &id.to_string());
        draft.env_from_field(launch::NODE_VARIABLE, "spec.nodeName");
    }
    draft.env_from_field(launch::POD_IP_VARIABLE, "status.podIP");
    draft.mount(secret("firesteel-launch", &attempt.launch_name()), read_only_at(LAUNCH_FOLDER));
    if attempt.app.conf.get(keys::UI)? {
        draft.announce_metrics(attempt.ui_port()?);
        draft.metadata.labels.get_or_insert_default().insert(labels::SERVES_METRICS.into(), "true".into());
    }
    draft.annotate("kubectl.kubernetes.io/default-container", draft.main.name.clone());

    let report = draft.main.termination_message_path.clone().unwrap_or_else(|| "/dev/termination-log".into());
    draft.env(launch::REPORT_VARIABLE, &report);
    draft.main.termination_message_policy = Some("FallbackToLogsOnError".into());

    // The processes never call Kubernetes. An account that a manifest names is for its own code.
    draft.spec.enable_service_links.get_or_insert(false);
    if draft.spec.service_account_name.is_none() {
        draft.spec.automount_service_account_token.get_or_insert(false);
    }
    add_scratch(attempt, draft)?;
    if draft.main.image.is_none() {
        use_own_image(attempt, draft);
    }
    if attempt.copies_binary() || attempt.is_r() {
        draft.mount(empty_dir(SHARED_VOLUME, None), at(SHARED_FOLDER));
    }
    if attempt.copies_binary() {
        copy_binary(attempt, draft);
    }
    if attempt.is_r() {
        add_r_sidecar(attempt, draft)?;
    }
    Ok(())
}

fn add_scratch(attempt: &Attempt, draft: &mut Draft) -> Result<(), Invalid> {
    let chosen = draft
        .mounts()
        .find(|mount| mount.name.starts_with(SCRATCH_PREFIX))
        .map(|mount| mount.mount_path.clone());
    chosen.iter().for_each(|folder| draft.env("TMPDIR", folder));
    if draft.mounts().all(|mount| mount.mount_path != "/tmp") {
        let in_memory = attempt.app.parsed_setting("spark.kubernetes.local.dirs.tmpfs")? == Some(true);
        draft.mount(empty_dir("firesteel-tmp", in_memory.then_some("Memory")), at("/tmp"));
    }
    Ok(())
}

/// Our images run at the `restricted` Pod Security level, unless the manifest sets its own contexts.
fn use_own_image(attempt: &Attempt, draft: &mut Draft) {
    let images = &attempt.images;
    draft.main.image = Some(if attempt.is_r() { &images.r } else { &images.engine }.clone());
    draft.main.image_pull_policy.get_or_insert_with(|| format!("{:?}", images.pull_policy));
    images.pull_secrets.iter().for_each(|secret| draft.pull_with(secret));
    // Scripts write beside themselves, as in `Rplots.pdf`.
    let context = SecurityContext { read_only_root_filesystem: Some(!attempt.is_r()), ..restricted() };
    let pod = draft.spec.security_context.get_or_insert_default();
    draft
        .main
        .security_context
        .get_or_insert(SecurityContext { run_as_non_root: Some(pod.run_as_user != Some(0)), ..context });
    pod.fs_group.get_or_insert(USER);
    pod.fs_group_change_policy.get_or_insert_with(|| "OnRootMismatch".into());
}

fn restricted() -> SecurityContext {
    SecurityContext {
        allow_privilege_escalation: Some(false),
        capabilities: Some(Capabilities { add: None, drop: Some(vec!["ALL".into()]) }),
        read_only_root_filesystem: Some(true),
        run_as_non_root: Some(true),
        seccomp_profile: Some(SeccompProfile { type_: "RuntimeDefault".into(), localhost_profile: None }),
        ..SecurityContext::default()
    }
}

fn copy_binary(attempt: &Attempt, draft: &mut Draft) {
    let images = &attempt.images;
    let installer = Container {
        name: "firesteel-install".into(),
        image: Some(images.engine.clone()),
        image_pull_policy: Some(format!("{:?}", images.pull_policy)),
        command: Some([BINARY_IN_IMAGE, "install", &attempt.binary()].map(str::to_owned).into()),
        // A quota wants every container to have these, and an init container's add nothing to the pod's.
        resources: draft.main.resources.clone(),
        security_context: Some(SecurityContext { run_as_user: Some(USER), ..restricted() }),
        volume_mounts: Some(vec![VolumeMount { name: SHARED_VOLUME.into(), ..at(SHARED_FOLDER) }]),
        termination_message_policy: Some("FallbackToLogsOnError".into()),
        ..Container::default()
    };
    draft.spec.init_containers.get_or_insert_default().push(installer);
    images.pull_secrets.iter().for_each(|secret| draft.pull_with(secret));
}

/// R must see the same files, packages and variables as the engine, so its container is a copy of
/// the main one. As an init container that restarts, it ends when the main one does.
fn add_r_sidecar(attempt: &Attempt, draft: &mut Draft) -> Result<(), Invalid> {
    let socket = format!("{SHARED_FOLDER}/r.sock");
    draft.env(launch::R_SIDECAR_VARIABLE, &socket);
    let memory = attempt.app.memory(draft.role);
    draft.request("memory", attempt.engine_share(memory.request));
    draft.limit("memory", attempt.engine_share(memory.limit));

    // R does the computing, so it gets any GPU and nearly all of the CPU request.
    let millicores = attempt.millicores(draft.role)?;
    let engines_part = (millicores / 2).min(10);
    draft.request("cpu", cpu(millicores - engines_part));
    let sidecar_resources = draft.main.resources.clone();
    draft.request("cpu", cpu(engines_part));
    let engine = draft.main.resources.get_or_insert_default();
    for amounts in engine.requests.iter_mut().chain(&mut engine.limits) {
        amounts.retain(|resource, _| resource == "memory" || resource == "cpu");
    }

    let main = &draft.main;
    let sidecar = Container {
        name: R_SIDECAR_NAME.into(),
        restart_policy: Some("Always".into()),
        command: Some(vec![attempt.binary(), "r-sidecar".into(), socket]),
        resources: sidecar_resources,
        image: main.image.clone(),
        image_pull_policy: main.image_pull_policy.clone(),
        working_dir: main.working_dir.clone(),
        env: main.env.clone(),
        env_from: main.env_from.clone(),
        volume_mounts: main.volume_mounts.clone(),
        security_context: main.security_context.clone(),
        ..Container::default()
    };
    draft.spec.init_containers.get_or_insert_default().push(sidecar);
    Ok(())
}

/// The launch folder.
pub fn launch_secret(attempt: &Attempt, credentials: Credentials) -> Result<Object, Invalid> {
    let (app, mut settings) = (&attempt.app, Conf::default());
    settings.set(keys::MASTER, Master::Kubernetes);
    settings.set(keys::APP_ID, attempt.app_id());
    settings.set(keys::DRIVER_HOST, attempt.driver_host());
    settings.set(keys::DRIVER_PORT, attempt.rpc_port()?);
    settings.set(keys::BLOCK_MANAGER_PORT, attempt.block_port()?);
    settings.set(keys::UI_PORT, attempt.ui_port()?);
    let memory = app.memory(Role::Executor);
    settings.set(
        keys::EXECUTOR_MEMORY,
        format!("{}m", memory.heap.min(attempt.engine_share(memory.limit)).as_mib()),
    );
    if app.spec.checkpoint.is_some() {
        settings.set(keys::CHECKPOINT_DIR, checkpoint::FOLDER);
    }
    let mut shared = app.conf.get(keys::SHARED_PATHS)?;
    let (driver, executor) = (attempt.draft(Role::Driver, None)?, attempt.draft(Role::Executor, Some(1))?);
    shared.extend(shared_paths(&driver, &executor));
    settings.set(keys::APP_SURROUNDINGS, surroundings(attempt, [&driver, &executor]));
    settings.set(keys::SHARED_PATHS, shared.join(","));

    let mut files = attempt.launch(settings).files;
    files.extend(credentials.into_files());
    Ok(object(
        kinds::SECRET,
        attempt.plain_metadata(attempt.launch_name()),
        json!({"immutable": true, "stringData": files}),
    ))
}

/// A hash of what the pods give their programs to see, so that no checkpoint is resumed once that changes.
fn surroundings(attempt: &Attempt, drafts: [&Draft; 2]) -> String {
    let seen = drafts.map(|Draft { main, spec, .. }| {
        json!([main.image, main.env, main.env_from, main.working_dir, main.volume_mounts, spec.volumes])
    });
    // The names of some objects are the attempt's own.
    format!("{:032x}", xxh3_128(json!(seen).to_string().replace(attempt.short_id(), "").as_bytes()))
}

/// The folders where both roles have the same part of the same lasting volume. A `hostPath` is not
/// one: each node has its own.
fn shared_paths(driver: &Draft, executor: &Draft) -> Vec<String> {
    let lasting = |draft: &Draft| -> Vec<(VolumeMount, Volume)> {
        let with_volume = |mount: &VolumeMount| {
            let volume = draft.spec.volumes.iter().flatten().find(|volume| volume.name == mount.name)?;
            let lasts = volume.persistent_volume_claim.is_some()
                || volume.nfs.is_some()
                || volume.csi.is_some()
                || volume.cephfs.is_some()
                || volume.azure_file.is_some();
            let nameless = (
                VolumeMount { name: String::new(), ..mount.clone() },
                Volume { name: String::new(), ..volume.clone() },
            );
            (lasts && mount.sub_path_expr.is_none()).then_some(nameless)
        };
        draft.mounts().filter_map(with_volume).collect()
    };
    let of_executor = lasting(executor);
    lasting(driver)
        .into_iter()
        .filter(|mount| of_executor.contains(mount))
        .map(|(mount, _)| mount.mount_path)
        .collect()
}
