//! The fields of a role that Spark has no setting for. Kubeflow's operator needs a webhook for these.

use firesteel_api::Application;

use super::draft::{Draft, at, config_map, read_only_at};
use super::names::volume_name;

/// Where `spec.sparkConfigMap` is mounted.
pub const SPARK_CONF_DIR: &str = "/etc/spark/conf";
const HADOOP_CONF_DIR: &str = "/etc/hadoop/conf";

pub fn apply(app: &Application, draft: &mut Draft) {
    let fields = app.fields(draft.role).clone();

    fields.env.into_iter().for_each(|variable| draft.add_env(variable));
    append(&mut draft.main.env_from, fields.env_from);
    fields.ports.iter().for_each(|port| draft.port(&port.name, port.container_port, &port.protocol));
    fields.gpu.iter().filter(|gpu| gpu.quantity > 0).for_each(|gpu| draft.limit(&gpu.name, gpu.quantity));
    set(&mut draft.main.lifecycle, fields.lifecycle);
    set(&mut draft.main.security_context, fields.security_context);

    fields.volume_mounts.into_iter().for_each(|mount| draft.add_mount(mount));
    for mount in &fields.config_maps {
        draft.mount(config_map(&volume_name(&mount.name, "vol"), &mount.name), read_only_at(&mount.path));
    }
    for (name, volume, folder, variable) in [
        (&app.spec.spark_config_map, "spark-configmap-volume", SPARK_CONF_DIR, "SPARK_CONF_DIR"),
        (&app.spec.hadoop_config_map, "hadoop-configmap-volume", HADOOP_CONF_DIR, "HADOOP_CONF_DIR"),
    ] {
        if let Some(name) = name {
            draft.mount(config_map(volume, name), at(folder));
            draft.env(variable, folder);
        }
    }

    let spec = &mut draft.spec;
    spec.containers.retain(|known| fields.sidecars.iter().all(|sidecar| sidecar.name != known.name));
    spec.containers.extend(fields.sidecars);
    if let Some(known) = &mut spec.init_containers {
        known.retain(|known| fields.init_containers.iter().all(|container| container.name != known.name));
    }
    append(&mut spec.init_containers, fields.init_containers);
    append(&mut spec.tolerations, fields.tolerations);
    append(&mut spec.host_aliases, fields.host_aliases);
    set(&mut spec.affinity, fields.affinity);
    set(&mut spec.dns_config, fields.dns_config);
    set(&mut spec.security_context, fields.pod_security_context);
    set(&mut spec.termination_grace_period_seconds, fields.termination_grace_period_seconds);
    set(&mut spec.priority_class_name, fields.priority_class_name);
    set(&mut spec.scheduler_name, fields.scheduler_name);
    set(&mut spec.share_process_namespace, fields.share_process_namespace);
    set(&mut spec.host_network, fields.host_network);
    if fields.host_network == Some(true) {
        spec.dns_policy = Some("ClusterFirstWithHostNet".into());
    }

    // A volume that no container mounts would still have to attach, and could hold the pod up.
    let containers = spec.containers.iter().chain(spec.init_containers.iter().flatten()).chain([&draft.main]);
    let mounts: Vec<_> = containers.flat_map(|container| container.volume_mounts.iter().flatten()).collect();
    let mounted =
        app.spec.volumes.iter().filter(|volume| mounts.iter().any(|mount| mount.name == volume.name));
    mounted.cloned().collect::<Vec<_>>().into_iter().for_each(|volume| draft.add_volume(volume));
}

fn set<T>(field: &mut Option<T>, value: Option<T>) {
    *field = value.or(field.take());
}

fn append<T>(list: &mut Option<Vec<T>>, items: Vec<T>) {
    if !items.is_empty() {
        list.get_or_insert_default().extend(items);
    }
}
