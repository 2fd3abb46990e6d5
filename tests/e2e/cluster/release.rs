use serde_json::{Value, json};

use super::{Namespace, exec, merged};

/// A further release of the chart, in a namespace of its own that it serves. Dropping it removes both.
pub struct Release(pub Namespace);

impl Release {
    pub fn install(name: &'static str, values: Value) -> Self {
        Self::install_as(name, values, &[])
    }

    /// `helm_options` may impersonate someone with fewer rights.
    pub fn install_as(name: &'static str, values: Value, helm_options: &[&str]) -> Self {
        let release = Self::prepare(name);
        let base = json!({"image": {"prefix": "localhost/firesteel", "tag": "test"}, "crds": {"install": false}, "spark": {"jobNamespaces": [name]}});
        let command = [
            "helm",
            "upgrade",
            "--install",
            name,
            "charts/firesteel",
            "--namespace",
            name,
            "--wait",
            "--values",
            "-",
        ];
        exec(&[&command, helm_options].concat(), &merged(base, values).to_string()).output();
        release
    }

    /// Only the namespace.
    pub fn prepare(name: &'static str) -> Self {
        let namespace = Namespace(name);
        crate::eventually_eq(
            || namespace.get(&format!("namespace {name}"))["status"]["phase"] == "Terminating",
            false,
        );
        namespace.apply(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}));
        Self(namespace)
    }
}

impl Drop for Release {
    fn drop(&mut self) {
        exec(&["helm", "uninstall", self.0.0, "--namespace", self.0.0], "");
        self.0.try_kubectl(&["delete", "namespace", self.0.0, "--wait=false"], "");
    }
}
