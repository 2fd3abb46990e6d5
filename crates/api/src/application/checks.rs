//! What is wrong whichever engine runs the application, and that the schema cannot tell.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::{Application, Role};
use crate::Invalid;
use crate::resource::{DeployMode, StringMap};

/// Settings that are the operator's to make, or that would let a manifest get around a field that
/// admission policies look at.
const RESERVED_SETTINGS: &[(&str, &str)] = &[
    ("spark.driver.host", "the operator sets it"),
    ("spark.driver.bindAddress", "the operator sets it"),
    ("spark.master", "the operator sets it"),
    ("spark.kubernetes.driver.master", "use driver.kubernetesMaster"),
    ("spark.kubernetes.container.image", "use image"),
    ("spark.kubernetes.driver.container.image", "use driver.image"),
    ("spark.kubernetes.executor.container.image", "use executor.image"),
    ("spark.kubernetes.authenticate.driver.serviceAccountName", "use driver.serviceAccount"),
    ("spark.kubernetes.authenticate.executor.serviceAccountName", "use executor.serviceAccount"),
];

/// The settings and the source travel in one Secret or ConfigMap, which may have 1 MiB.
const MOST_LAUNCH_BYTES: usize = 900 << 10;
/// Linux starts no program with a longer argument or variable.
const LONGEST_WORD: usize = 127 << 10;

macro_rules! patterns {
    ($($name:ident = $pattern:literal;)*) => {$(
        #[allow(clippy::unwrap_used, reason = "the pattern is a constant")]
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).unwrap());
    )*};
}

patterns! {
    NAME = "^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$";
    LABEL_KEY = "^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$";
    LABEL_VALUE = "^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$";
    CPU = r"^([0-9]+m|[0-9]+\.?[0-9]*|\.[0-9]+)$";
}

pub fn all(app: &Application) -> Result<(), Invalid> {
    let spec = &app.spec;
    let advice = "use up to 63 lower-case letters, digits and dashes, starting with a letter";
    require(
        NAME.is_match(&app.name),
        "metadata.name",
        format_args!("{:?} is not a name; {advice}", app.name),
    )?;
    labels("metadata.labels", &app.labels)?;
    labels("spec.nodeSelector", &spec.node_selector)?;
    labels("spec.driver.serviceLabels", &app.driver.service_labels)?;
    require(
        spec.mode != Some(DeployMode::Client),
        "spec.mode",
        "client would run the driver in the operator; write cluster",
    )?;
    require(
        spec.python_version.as_ref().is_none_or(|version| version == "3"),
        "spec.pythonVersion",
        "Spark supports only \"3\"",
    )?;
    if let Some(checkpoint) = &spec.checkpoint {
        let is_one = checkpoint.claim_name.is_some() != checkpoint.volume_claim_template.is_some();
        require(is_one, "spec.checkpoint", "give exactly one of claimName and volumeClaimTemplate")?;
    }
    settings(app)?;
    sizes(app)?;
    driver_ports(app)?;
    Role::ALL.into_iter().try_for_each(|role| pod(app, role))
}

fn settings(app: &Application) -> Result<(), Invalid> {
    for (key, value) in &app.spec.spark_conf {
        let problem = match RESERVED_SETTINGS.iter().find(|(reserved, _)| reserved == key) {
            Some((_, advice)) => advice,
            None if key.starts_with("spark.kubernetes.authenticate.") && key.contains(".oauthToken") => {
                "use driver.serviceAccount"
            }
            None if key == "spark.kubernetes.namespace" && *value != app.namespace => {
                "pods run in the application's namespace"
            }
            None => continue,
        };
        return Err(Invalid::setting(key, format!("this setting is not allowed; {problem}")));
    }
    Ok(())
}

fn sizes(app: &Application) -> Result<(), Invalid> {
    let spec = &app.spec;
    let settings =
        spec.spark_conf.iter().chain(&spec.hadoop_conf).map(|(key, value)| key.len() + value.len());
    let bytes = settings.sum::<usize>() + spec.source.as_ref().map_or(0, String::len);
    let advice = "put the larger part in a file, in the image or on a volume";
    require(
        bytes <= MOST_LAUNCH_BYTES,
        "spec",
        format_args!(
            "source, sparkConf and hadoopConf have {} KiB, and may have {}; {advice}",
            bytes >> 10,
            MOST_LAUNCH_BYTES >> 10
        ),
    )?;
    let word = |field: std::fmt::Arguments, text: &str| {
        require(
            text.len() <= LONGEST_WORD,
            field,
            format_args!("this has more than {} KiB; {advice}", LONGEST_WORD >> 10),
        )
    };
    spec.arguments
        .iter()
        .enumerate()
        .try_for_each(|(index, text)| word(format_args!("spec.arguments[{index}]"), text))?;
    Role::ALL.into_iter().try_for_each(|role| {
        app.fields(role)
            .variables()
            .try_for_each(|(name, text)| word(format_args!("spec.{role}.env[{name}]"), text))
    })
}

fn driver_ports(app: &Application) -> Result<(), Invalid> {
    let (mut ports, mut urls) = (HashSet::new(), HashSet::new());
    for (index, entry) in app.spec.driver_ingress_options.iter().enumerate() {
        let field = |name| format!("spec.driverIngressOptions[{index}].{name}");
        let is_new_port = entry.options.service_port.is_some_and(|port| ports.insert(port));
        require(is_new_port, field("servicePort"), "each entry needs a port of its own")?;
        let is_new_url = entry.ingress_url_format.as_ref().is_some_and(|url| urls.insert(url));
        require(is_new_url, field("ingressURLFormat"), "each entry needs a URL of its own")?;
    }
    Ok(())
}

fn pod(app: &Application, role: Role) -> Result<(), Invalid> {
    let (fields, field) = (app.fields(role), |name: &str| format!("spec.{role}.{name}"));
    labels(&field("labels"), &fields.labels)?;
    labels(&field("nodeSelector"), &fields.node_selector)?;
    for key in fields.annotations.keys() {
        require(
            LABEL_KEY.is_match(&key.to_lowercase()),
            field("annotations"),
            format_args!("{key:?} is not a valid key"),
        )?;
    }
    for (name, cpu) in [("coreRequest", &fields.core_request), ("coreLimit", &fields.core_limit)] {
        if let Some(cpu) = cpu {
            require(
                CPU.is_match(cpu),
                field(name),
                format_args!("{cpu:?} is not an amount of CPU; write 2 or 500m"),
            )?;
        }
    }
    if let Some(gpu) = &fields.gpu {
        require(
            !gpu.name.is_empty() && gpu.quantity >= 0,
            field("gpu"),
            "give a name, and a quantity of 0 or more",
        )?;
    }
    let in_template =
        fields.template.iter().filter_map(|template| template.spec.as_ref()?.volumes.as_ref()).flatten();
    let volumes: HashSet<_> = app.spec.volumes.iter().chain(in_template).map(|volume| &volume.name).collect();
    for (index, mount) in fields.volume_mounts.iter().enumerate() {
        let problem = format_args!("spec.volumes has no volume {:?}", mount.name);
        require(volumes.contains(&mount.name), field(&format!("volumeMounts[{index}].name")), problem)?;
    }
    Ok(())
}

fn labels(field: &str, labels: &StringMap) -> Result<(), Invalid> {
    labels.iter().try_for_each(|(key, value)| {
        let advice = "use up to 63 letters, digits, dashes, dots and underscores";
        require(LABEL_KEY.is_match(key), field, format_args!("{key:?} is not a label's key; {advice}"))?;
        require(
            LABEL_VALUE.is_match(value),
            format_args!("{field}[{key}]"),
            format_args!("{value:?} is not a label's value; {advice}"),
        )
    })
}

fn require(
    holds: bool,
    field: impl std::fmt::Display,
    problem: impl std::fmt::Display,
) -> Result<(), Invalid> {
    if holds { Ok(()) } else { Err(Invalid::new(field, problem)) }
}
