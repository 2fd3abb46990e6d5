use firesteel_api::Role;
use firesteel_api::resource::PodFields;
use k8s_openapi::api::core::v1::{
    ConfigMapVolumeSource, Container, ContainerPort, EmptyDirVolumeSource, EnvVar, EnvVarSource,
    LocalObjectReference, ObjectFieldSelector, Pod, PodSpec, SecretVolumeSource, Volume, VolumeMount,
};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use super::container_name;

/// A pod that is being built, with its main container taken out. What a later layer sets replaces
/// what an earlier one set under the same name.
pub struct Draft {
    pub role: Role,
    pub metadata: ObjectMeta,
    pub spec: PodSpec,
    pub main: Container,
}

impl Draft {
    /// As in Spark, the main container is the one with the standard name, or else the first.
    pub fn from_template(fields: &PodFields, role: Role) -> Self {
        let template = fields.template.clone().unwrap_or_default();
        let (mut spec, name) = (template.spec.unwrap_or_default(), container_name(role));
        let index = spec.containers.iter().position(|container| container.name == name).unwrap_or(0);
        let main =
            if spec.containers.is_empty() { Container::default() } else { spec.containers.remove(index) };
        let ObjectMeta { labels, annotations, finalizers, .. } = template.metadata.unwrap_or_default();
        let metadata = ObjectMeta { labels, annotations, finalizers, ..ObjectMeta::default() };
        Self { role, metadata, spec, main: Container { name, ..main } }
    }

    /// The main container goes first, which is where `kubectl logs` and Airflow look.
    pub fn finish(mut self) -> Pod {
        self.spec.containers.insert(0, self.main);
        Pod { metadata: self.metadata, spec: Some(self.spec), status: None }
    }

    pub fn label(&mut self, key: &str, value: impl ToString) {
        self.metadata.labels.get_or_insert_default().insert(key.to_owned(), value.to_string());
    }

    pub fn annotate(&mut self, key: &str, value: impl ToString) {
        self.metadata.annotations.get_or_insert_default().insert(key.to_owned(), value.to_string());
    }

    /// Sets a variable to exactly this text.
    pub fn env(&mut self, name: &str, value: &str) {
        self.add_env(EnvVar { name: name.to_owned(), value: Some(literal(value)), value_from: None });
    }

    pub fn env_from(&mut self, name: &str, source: EnvVarSource) {
        self.add_env(EnvVar { name: name.to_owned(), value: None, value_from: Some(source) });
    }

    pub fn env_from_field(&mut self, name: &str, path: &str) {
        let field = ObjectFieldSelector { api_version: Some("v1".into()), field_path: path.into() };
        self.env_from(name, EnvVarSource { field_ref: Some(field), ..EnvVarSource::default() });
    }

    pub fn add_env(&mut self, variable: EnvVar) {
        // `$(NAME)` sees only the variables before it. So an override keeps its place, unless it has one itself.
        let is_plain = variable.value.as_ref().is_none_or(|value| !value.replace("$$", "").contains("$("));
        match self.main.env.iter_mut().flatten().rfind(|known| is_plain && known.name == variable.name) {
            Some(known) => *known = variable,
            None => replace(&mut self.main.env, variable, |variable| variable.name.clone()),
        }
    }

    pub fn has_env(&self, name: &str) -> bool {
        self.main.env.iter().flatten().any(|variable| variable.name == name)
    }

    pub fn port(&mut self, name: &str, number: i32, protocol: &str) {
        let port = ContainerPort {
            name: Some(name.into()),
            container_port: number,
            protocol: Some(protocol.into()),
            ..Default::default()
        };
        replace(&mut self.main.ports, port, |port| port.name.clone());
    }

    pub fn request(&mut self, resource: &str, amount: impl ToString) {
        let requests = self.main.resources.get_or_insert_default().requests.get_or_insert_default();
        requests.insert(resource.to_owned(), Quantity(amount.to_string()));
    }

    pub fn limit(&mut self, resource: &str, amount: impl ToString) {
        let limits = self.main.resources.get_or_insert_default().limits.get_or_insert_default();
        limits.insert(resource.to_owned(), Quantity(amount.to_string()));
    }

    pub fn pull_with(&mut self, secret: &str) {
        replace(&mut self.spec.image_pull_secrets, LocalObjectReference { name: secret.into() }, |secret| {
            secret.name.clone()
        });
    }

    pub fn add_volume(&mut self, volume: Volume) {
        replace(&mut self.spec.volumes, volume, |volume| volume.name.clone());
    }

    pub fn add_mount(&mut self, mount: VolumeMount) {
        replace(&mut self.main.volume_mounts, mount, |mount| mount.mount_path.clone());
    }

    /// Adds a volume and mounts it in the main container.
    pub fn mount(&mut self, volume: Volume, at: VolumeMount) {
        self.add_mount(VolumeMount { name: volume.name.clone(), ..at });
        self.add_volume(volume);
    }

    pub fn mounts(&self) -> impl Iterator<Item = &VolumeMount> {
        self.main.volume_mounts.iter().flatten()
    }

    /// Tells Prometheus where to scrape, unless the manifest already does.
    pub fn announce_metrics(&mut self, port: i32) {
        for (key, value) in
            [("scrape", "true".to_owned()), ("port", port.to_string()), ("path", "/metrics".to_owned())]
        {
            self.metadata
                .annotations
                .get_or_insert_default()
                .entry(format!("prometheus.io/{key}"))
                .or_insert(value);
        }
    }
}

/// Puts `item` last, in place of any with the same key.
fn replace<T, K: PartialEq>(list: &mut Option<Vec<T>>, item: T, key: impl Fn(&T) -> K) {
    let list = list.get_or_insert_default();
    list.retain(|known| key(known) != key(&item));
    list.push(item);
}

/// Kubernetes expands `$(NAME)` in commands and variables, and turns `$$` into `$`.
pub fn literal(text: &str) -> String {
    text.replace('$', "$$")
}

pub fn cpu(millicores: u64) -> String {
    if millicores.is_multiple_of(1000) { (millicores / 1000).to_string() } else { format!("{millicores}m") }
}

pub fn at(path: &str) -> VolumeMount {
    VolumeMount { mount_path: path.to_owned(), ..VolumeMount::default() }
}

pub fn read_only_at(path: &str) -> VolumeMount {
    VolumeMount { read_only: Some(true), ..at(path) }
}

pub fn empty_dir(name: &str, medium: Option<&str>) -> Volume {
    let source = EmptyDirVolumeSource { medium: medium.map(str::to_owned), ..Default::default() };
    Volume { name: name.to_owned(), empty_dir: Some(source), ..Volume::default() }
}

pub fn config_map(name: &str, config_map: &str) -> Volume {
    let source = ConfigMapVolumeSource { name: config_map.to_owned(), ..Default::default() };
    Volume { name: name.to_owned(), config_map: Some(source), ..Volume::default() }
}

pub fn secret(name: &str, secret: &str) -> Volume {
    let source = SecretVolumeSource { secret_name: Some(secret.to_owned()), ..Default::default() };
    Volume { name: name.to_owned(), secret: Some(source), ..Volume::default() }
}
