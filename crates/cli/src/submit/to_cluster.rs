//! `--master k8s://`: the same options as a manifest for the operator.

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use firesteel_api::Role;
use firesteel_api::resource::{Language, PodFields, SparkApplication, SparkApplicationSpec};
use firesteel_contract::conf::{Value, keys};
use firesteel_contract::{Conf, ConfError};

use crate::cluster::{self, Target};
use crate::manifests;

/// A script travels in the manifest, and then in a Secret, which may have 1 MiB.
const LONGEST_SCRIPT: u64 = 512 << 10;
const WAITS: &str = "spark.kubernetes.submission.waitAppCompletion";

/// `spec` has the program and its arguments, and `conf` the rest.
pub fn submit(mut conf: Conf, spec: SparkApplicationSpec) -> Result<ExitCode> {
    let mut take = |key: &str| conf.0.remove(key);
    let server =
        take(keys::MASTER.name).and_then(|master| Some(master.trim().strip_prefix("k8s://")?.to_owned()));
    let (context, namespace) = (take("spark.kubernetes.context"), take("spark.kubernetes.namespace"));
    let waits = take(WAITS)
        .map_or(Ok(true), |text| bool::parse(&text))
        .map_err(|problem| ConfError { key: WAITS.into(), problem })?;
    let name = take(keys::APP_NAME.name);
    let application =
        match spec.main_application_file.as_deref().map(Path::new).filter(|file| super::is_manifest(file)) {
            Some(file) => {
                ensure!(
                    conf.0.is_empty() && name.is_none() && spec.arguments.is_empty(),
                    "{}: a manifest takes no arguments or settings; put them in it",
                    file.display()
                );
                manifests::load_resource(file)?
            }
            None => describe(name, conf, spec)?,
        };
    let namespace = application.metadata.namespace.clone().or(namespace);
    cluster::submit(
        Target { context, namespace, server: server.filter(|server| !server.is_empty()) },
        &application,
        waits,
    )
}

fn describe(
    name: Option<String>,
    mut conf: Conf,
    mut spec: SparkApplicationSpec,
) -> Result<SparkApplication> {
    let stem = spec
        .main_application_file
        .as_ref()
        .and_then(|file| Path::new(file).file_stem()?.to_str().map(str::to_owned));
    let name = name.or(stem).or(spec.main_class.clone()).unwrap_or_default();
    let is_here = |file: &String| !file.contains("://");
    if let Some(file) = conf.get(keys::FILES)?.iter().find(|file| is_here(file)) {
        bail!("{file}: files are not uploaded; put it in S3, or in the image and write local://");
    }
    if let Some(file) = spec.main_application_file.take_if(|file| is_here(file)) {
        ensure!(
            matches!(spec.language, Language::SQL | Language::R),
            "{file}: only a SQL or R script is sent along; put the program in the image and write local://"
        );
        let len = fs::metadata(&file).with_context(|| format!("cannot read {file}"))?.len();
        ensure!(len <= LONGEST_SCRIPT, "{file}: a script of over 512 KiB must be in S3 or in the image");
        spec.source = Some(fs::read_to_string(&file).with_context(|| format!("cannot read {file}"))?);
    }
    move_to_fields(&mut conf, &mut spec);
    let mut application = SparkApplication::new("", SparkApplicationSpec { spark_conf: conf.0, ..spec });
    (application.metadata.name, application.metadata.generate_name) = (None, Some(prefix(&name)));
    Ok(application)
}

/// A manifest must give images and accounts in the fields that admission policies look at.
fn move_to_fields(conf: &mut Conf, spec: &mut SparkApplicationSpec) {
    let mut take = |key: &str| conf.0.remove(&format!("spark.kubernetes.{key}"));
    spec.image = take("container.image");
    let [driver, executor] = Role::ALL.map(|role| PodFields {
        image: take(&format!("{role}.container.image")),
        service_account: take(&format!("authenticate.{role}.serviceAccountName")),
        ..PodFields::default()
    });
    spec.driver.get_or_insert_default().pod = driver;
    spec.executor.get_or_insert_default().pod = executor;
}

/// What a resource's name may start with.
fn prefix(name: &str) -> String {
    let lower = name.to_ascii_lowercase();
    let words = Vec::from_iter(
        lower.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()),
    )
    .join("-");
    let start = if words.starts_with(|letter: char| letter.is_ascii_lowercase()) { "" } else { "app-" };
    format!("{}-", format!("{start}{words:.40}").trim_end_matches('-'))
}

#[cfg(test)]
mod tests {
    use firesteel_api::Application;
    use firesteel_api::resource::Engine;

    use super::*;

    #[test]
    fn images_and_accounts_become_fields_that_the_operator_accepts() {
        let conf = Conf::from_iter([
            ("spark.kubernetes.container.image", "all"),
            ("spark.kubernetes.executor.container.image", "own"),
            ("spark.kubernetes.authenticate.driver.serviceAccountName", "spark"),
        ]);
        let file = Some("local:///job.py".into());
        let spec = SparkApplicationSpec {
            language: Language::Python,
            main_application_file: file,
            ..Default::default()
        };
        let resource = describe(None, conf, spec).unwrap();
        let app = Application::new(&resource.metadata, resource.spec, Engine::Native).unwrap();
        let fields = [app.spec.image, app.executor.pod.image, app.driver.pod.service_account];
        assert_eq!(fields.map(Option::unwrap), ["all", "own", "spark"]);
    }

    #[test]
    fn any_name_gives_a_valid_prefix() {
        assert_eq!(["My Job.v2", "2024_run", "é"].map(prefix), ["my-job-v2-", "app-2024-run-", "app-"]);
    }
}
