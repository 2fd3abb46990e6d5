//! The names of an attempt's objects. Most must be DNS labels, of 63 characters at most.

use md5::{Digest, Md5};
use sha2::Sha256;

use super::Attempt;

const LONGEST: usize = 63;

impl Attempt<'_> {
    /// The same on every attempt, which is what keeps two drivers from existing at once.
    pub fn driver_name(&self) -> String {
        self.app
            .setting("spark.kubernetes.driver.pod.name")
            .map_or_else(|| format!("{}-driver", self.app.name), str::to_owned)
    }

    pub(super) fn executor_name(&self, id: u32) -> String {
        match self.app.setting("spark.kubernetes.executor.podNamePrefix") {
            Some(prefix) => format!("{prefix}-exec-{id}"),
            None => self.attempt_name(&format!("exec-{id}")),
        }
    }

    pub(super) fn launch_name(&self) -> String {
        self.attempt_name("launch")
    }

    pub(super) fn service_name(&self) -> String {
        self.attempt_name("driver-svc")
    }

    pub(super) fn driver_host(&self) -> String {
        format!("{}.{}.svc", self.service_name(), self.app.namespace)
    }

    /// A name that no other attempt has.
    pub(super) fn attempt_name(&self, suffix: &str) -> String {
        fit(&self.app.name, self.short_id(), suffix)
    }

    pub(super) fn short_id(&self) -> &str {
        self.id.get(..8).unwrap_or(&self.id)
    }

    /// `NAME-SUFFIX`, shortened as Kubeflow's operator does it, since other tools work these names out.
    pub(super) fn shared_name(&self, suffix: &str) -> String {
        let name = format!("{}-{suffix}", self.app.name);
        if name.len() <= LONGEST {
            name
        } else {
            fit(&self.app.name, &short_hex(&Md5::digest(&name)), suffix)
        }
    }
}

/// The name of the volume for a ConfigMap or Secret, whose own name may have dots or be too long.
pub fn volume_name(source: &str, suffix: &str) -> String {
    let name = format!("{source}-{suffix}");
    if name.len() <= LONGEST && !name.contains('.') {
        return name;
    }
    fit(&source.replace('.', "-"), &short_hex(&Sha256::digest(source)), suffix)
}

fn fit(stem: &str, mark: &str, suffix: &str) -> String {
    let room = LONGEST.saturating_sub(mark.len() + suffix.len() + 2);
    format!("{}-{mark}-{suffix}", &stem[..stem.floor_char_boundary(room)])
}

fn short_hex(digest: &[u8]) -> String {
    digest[..4].iter().map(|byte| format!("{byte:02x}")).collect()
}
