//! The ways to a driver: the Service that executors use, and those of its UI and its own ports.

use firesteel_api::resource::{Engine, StringMap, UiOptions};
use firesteel_api::{Invalid, Role, labels};
use firesteel_contract::conf::keys;
use serde_json::json;

use super::{Attempt, Surroundings, object};
use crate::kinds::{self, Object};

pub fn add_all(
    attempt: &Attempt,
    objects: &mut Surroundings,
    driver_uid: Option<&str>,
) -> Result<(), Invalid> {
    objects.required.push(executors_service(attempt, driver_uid)?);
    objects.driver_info.pod_name = Some(attempt.driver_name());

    let has_ui = attempt.app.engine == Engine::Spark || attempt.app.conf.get(keys::UI)?;
    if has_ui && attempt.config.ui_service {
        let options = attempt.app.spec.spark_ui_options.clone().unwrap_or_default();
        let (name, port) =
            (attempt.shared_name("ui-svc"), options.service_port.unwrap_or(attempt.ui_port()?));
        let exposed = Exposed { attempt, options: &options, service: &name, port };
        objects.optional.push(exposed.service("spark-driver-ui-port", attempt.ui_port()?));
        if let Some(url) = attempt.ui_url() {
            let ingress = exposed.ingress(attempt.shared_name("ui-ingress"), &url);
            objects.driver_info.web_ui_ingress_name = Some(ingress.name().to_owned());
            objects.driver_info.web_ui_ingress_address = Some(url.whole);
            objects.optional.push(ingress);
        }
        (objects.driver_info.web_ui_service_name, objects.driver_info.web_ui_port) = (Some(name), Some(port));
    }
    for entry in &attempt.app.spec.driver_ingress_options {
        let (Some(port), Some(format)) = (entry.options.service_port, &entry.ingress_url_format) else {
            continue;
        };
        let exposed = Exposed {
            attempt,
            options: &entry.options,
            service: &attempt.shared_name(&format!("driver-{port}")),
            port,
        };
        objects.optional.push(exposed.service(&format!("driver-{port}"), port));
        objects
            .optional
            .push(exposed.ingress(format!("{}-ing-{port}", attempt.app.name), &Url::new(attempt, format)));
    }
    Ok(())
}

fn executors_service(attempt: &Attempt, driver_uid: Option<&str>) -> Result<Object, Invalid> {
    let setting = |key: &str| format!("spark.kubernetes.driver.service.{key}");
    let mut labels = attempt.settings(&setting("label."));
    labels.insert(labels::APP_ID.into(), attempt.app_id());
    let metadata =
        attempt.metadata(attempt.service_name(), &labels, &attempt.settings(&setting("annotation.")));
    let ports = attempt.ports(Role::Driver)?.into_iter();
    let is_native = attempt.app.engine == Engine::Native;
    let spec = json!({
        // Native executors look the name up before the driver has an address. A headless Service would
        // have no record yet, and resolvers remember that for half a minute.
        "clusterIP": (!is_native).then_some("None"),
        "publishNotReadyAddresses": is_native.then_some(true),
        "ipFamilyPolicy": attempt.app.setting(&setting("ipFamilyPolicy")),
        "ipFamilies": attempt.app.parsed_setting::<Vec<String>>(&setting("ipFamilies"))?,
        "selector": attempt.pod_labels(Role::Driver),
        "ports": ports.map(|(name, port)| json!({"name": name, "port": port, "targetPort": port})).collect::<Vec<_>>(),
    });
    Ok(object(kinds::SERVICE, attempt.owned_by_driver(metadata, driver_uid), json!({"spec": spec})))
}

fn driver_selector(attempt: &Attempt) -> StringMap {
    [(labels::APP_NAME.into(), attempt.app.name.clone()), (labels::ROLE.into(), Role::Driver.to_string())]
        .into()
}

pub fn disruption_budget(attempt: &Attempt) -> Option<Object> {
    let spec = json!({"minAvailable": 1, "selector": {"matchLabels": driver_selector(attempt)}});
    let budget = object(
        kinds::DISRUPTION_BUDGET,
        attempt.plain_metadata(attempt.driver_name()),
        json!({"spec": spec}),
    );
    attempt.app.spec.driver_pod_disruption_budget?.then_some(budget)
}

struct Url {
    whole: String,
    host: String,
    /// Empty, or starting with a slash.
    path: String,
}

impl Url {
    fn new(attempt: &Attempt, format: &str) -> Self {
        let values = [
            ("appName", &attempt.app.name),
            ("appNamespace", &attempt.app.namespace),
            ("appId", &attempt.app_id()),
        ];
        let filled = values.iter().fold(format.replace(' ', ""), |url, (name, value)| {
            url.replace(&format!("{{{{${name}}}}}"), value)
        });
        let (scheme, rest) = filled.split_once("://").unwrap_or(("http", &filled));
        let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        Self {
            whole: format!("{scheme}://{rest}"),
            host: host.into(),
            path: path.trim_end_matches('/').into(),
        }
    }
}

impl Attempt<'_> {
    fn ui_url(&self) -> Option<Url> {
        let format = self.config.ui_ingress.url_format.as_ref().filter(|_| self.config.ui_service)?;
        Some(Url::new(self, format))
    }

    /// Behind a path, Spark's UI must know it to write its links.
    pub(super) fn ui_proxy_settings(&self) -> Vec<(&'static str, String)> {
        let url = self.ui_url().filter(|url| !url.path.is_empty());
        url.map_or(Vec::new(), |url| {
            vec![("spark.ui.proxyBase", url.path), ("spark.ui.proxyRedirectUri", "/".into())]
        })
    }
}

/// One port of the driver that is opened to others.
struct Exposed<'a> {
    attempt: &'a Attempt<'a>,
    options: &'a UiOptions,
    service: &'a str,
    port: i32,
}

impl Exposed<'_> {
    fn service(&self, default_port_name: &str, target_port: i32) -> Object {
        let Self { attempt, options, service, port } = self;
        let name = options.service_port_name.as_deref().unwrap_or(default_port_name);
        let spec = json!({
            "type": options.service_type.as_deref().unwrap_or("ClusterIP"),
            "selector": driver_selector(attempt),
            "ports": [{"name": name, "port": port, "targetPort": target_port}],
        });
        let metadata =
            attempt.metadata(service.to_string(), &options.service_labels, &options.service_annotations);
        object(kinds::SERVICE, metadata, json!({"spec": spec}))
    }

    fn ingress(&self, name: String, url: &Url) -> Object {
        let (options, defaults) = (self.options, &self.attempt.config.ui_ingress);
        let tls = if options.ingress_tls.is_empty() { &defaults.tls } else { &options.ingress_tls };
        let mut annotations = if options.ingress_annotations.is_empty() {
            &defaults.annotations
        } else {
            &options.ingress_annotations
        }
        .clone();
        let mut path = "/".to_owned();
        if !url.path.is_empty() {
            path = format!("{}(/|$)(.*)", url.path);
            annotations.insert("nginx.ingress.kubernetes.io/rewrite-target".into(), "/$2".into());
        }
        let backend = json!({"service": {"name": self.service, "port": {"number": self.port}}});
        let spec = json!({
            "ingressClassName": defaults.ingress_class_name,
            "tls": (!tls.is_empty()).then_some(tls),
            "rules": [{"host": url.host, "http": {"paths": [{"path": path, "pathType": "ImplementationSpecific", "backend": backend}]}}],
        });
        object(
            kinds::INGRESS,
            self.attempt.metadata(name, &StringMap::new(), &annotations),
            json!({"spec": spec}),
        )
    }
}
