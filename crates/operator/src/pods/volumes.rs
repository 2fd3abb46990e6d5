//! Volumes that are written as settings: `spark.kubernetes.ROLE.volumes.TYPE.NAME.*`.

use std::collections::BTreeSet;

use firesteel_api::resource::{Engine, StringMap};
use firesteel_api::{Application, Invalid, Role, labels};
use k8s_openapi::api::core::v1::VolumeMount;
use serde_json::json;

use super::draft::{Draft, at};
use super::{Attempt, object};
use crate::kinds::{self, Object};

/// A mount whose name starts like this holds scratch files.
pub const SCRATCH_PREFIX: &str = "spark-local-dir-";

const CLAIM: &str = "persistentVolumeClaim";

/// One volume's settings.
struct Described {
    kind: String,
    name: String,
    /// What all its keys start with.
    prefix: String,
    settings: StringMap,
}

impl Described {
    fn all(attempt: &Attempt, role: Role) -> Vec<Self> {
        let root = format!("spark.kubernetes.{role}.volumes.");
        let names: BTreeSet<_> = attempt
            .app
            .conf
            .with_prefix(&root)
            .filter_map(|(key, _)| {
                let (kind, rest) = key.split_once('.')?;
                Some((kind, rest.split_once('.')?.0))
            })
            .collect();
        let describe = |(kind, name): (&str, &str)| {
            let prefix = format!("{root}{kind}.{name}.");
            Self { kind: kind.into(), name: name.into(), settings: attempt.settings(&prefix), prefix }
        };
        names.into_iter().map(describe).collect()
    }

    fn get(&self, key: &str) -> Option<&String> {
        self.settings.get(key)
    }

    fn require(&self, key: &str) -> Result<&String, Invalid> {
        self.get(key).ok_or_else(|| self.blame(key, "this setting is required"))
    }

    fn blame(&self, key: &str, problem: &str) -> Invalid {
        Invalid::setting(&format!("{}{key}", self.prefix), problem)
    }

    fn is_read_only(&self) -> Option<bool> {
        self.get("mount.readOnly").is_some_and(|value| value.eq_ignore_ascii_case("true")).then_some(true)
    }

    /// With a class and a size, the claim is made for the pod.
    fn is_made_on_demand(&self) -> bool {
        self.kind == CLAIM
            && self.get("options.storageClass").is_some()
            && self.get("options.sizeLimit").is_some()
    }

    fn claim_name(&self, attempt: &Attempt, index: usize, executor: Option<u32>) -> Result<String, Invalid> {
        let name = self.require("options.claimName")?;
        match executor {
            None => Ok(name.replace("OnDemand", &attempt.attempt_name(&format!("driver-pvc-{index}")))),
            Some(_) if self.is_made_on_demand() => Err(self.blame(
                "options.storageClass",
                "native executors get no claims on demand; mount an ephemeral volume",
            )),
            Some(id) => Ok(name.replace("SPARK_EXECUTOR_ID", &id.to_string())),
        }
    }
}

pub fn apply(attempt: &Attempt, draft: &mut Draft, executor: Option<u32>) -> Result<(), Invalid> {
    for (index, volume) in Described::all(attempt, draft.role).iter().enumerate() {
        let source = match volume.kind.as_str() {
            "hostPath" => {
                json!({"path": volume.require("options.path")?, "type": volume.get("options.type")})
            }
            "nfs" => {
                json!({"path": volume.require("options.path")?, "server": volume.require("options.server")?})
            }
            "emptyDir" => {
                json!({"medium": volume.get("options.medium"), "sizeLimit": volume.get("options.sizeLimit")})
            }
            CLAIM => {
                json!({"claimName": volume.claim_name(attempt, index, executor)?, "readOnly": volume.is_read_only()})
            }
            _ => {
                return Err(volume.blame(
                    "mount.path",
                    "the type must be hostPath, nfs, emptyDir or persistentVolumeClaim",
                ));
            }
        };
        let mount = VolumeMount {
            read_only: volume.is_read_only(),
            sub_path: volume.get("mount.subPath").cloned(),
            sub_path_expr: volume.get("mount.subPathExpr").cloned(),
            ..at(volume.require("mount.path")?)
        };
        draft.mount(
            Invalid::decode(&volume.prefix, &json!({"name": volume.name, &volume.kind: source}))?,
            mount,
        );
    }
    Ok(())
}

/// The claims that the driver's settings ask to have made.
pub fn driver_claims(attempt: &Attempt, driver_uid: Option<&str>) -> Result<Vec<Object>, Invalid> {
    let is_legacy =
        attempt.app.parsed_setting("spark.kubernetes.legacy.useReadWriteOnceAccessMode")? == Some(true);
    let claim = |(index, volume): (usize, Described)| {
        let mut labels = attempt.settings(&format!("{}label.", volume.prefix));
        labels.insert(labels::APP_ID.into(), attempt.app_id());
        let annotations = attempt.settings(&format!("{}annotation.", volume.prefix));
        let metadata = attempt.metadata(volume.claim_name(attempt, index, None)?, &labels, &annotations);
        let spec = json!({
            "accessModes": [if is_legacy { "ReadWriteOnce" } else { "ReadWriteOncePod" }],
            "storageClassName": volume.get("options.storageClass"),
            "resources": {"requests": {"storage": volume.get("options.sizeLimit")}},
        });
        Ok(object(kinds::CLAIM, attempt.owned_by_driver(metadata, driver_uid), json!({"spec": spec})))
    };
    let volumes = Described::all(attempt, Role::Driver).into_iter().enumerate();
    volumes.filter(|(_, volume)| volume.is_made_on_demand()).map(claim).collect()
}

/// Spark fills in `OnDemand` and `SPARK_EXECUTOR_ID` only in a claim that is written as settings, and
/// manifests count on Kubeflow's operator writing scratch claims that way.
pub fn move_scratch_claims_to_settings(app: &mut Application) {
    if app.engine != Engine::Spark {
        return;
    }
    for (role, fields) in [(Role::Driver, &mut app.driver.pod), (Role::Executor, &mut app.executor.pod)] {
        fields.volume_mounts.retain(|mount| {
            let volume = app
                .spec
                .volumes
                .iter()
                .find(|volume| volume.name == mount.name && volume.name.starts_with(SCRATCH_PREFIX));
            let Some(claim) = volume.and_then(|volume| volume.persistent_volume_claim.as_ref()) else {
                return true;
            };
            let settings = [
                ("options.claimName", Some(claim.claim_name.clone())),
                ("mount.path", Some(mount.mount_path.clone())),
                ("mount.subPath", mount.sub_path.clone()),
                (
                    "mount.readOnly",
                    mount.read_only.or(claim.read_only).map(|read_only| read_only.to_string()),
                ),
            ];
            let key = |name| format!("spark.kubernetes.{role}.volumes.{CLAIM}.{}.{name}", mount.name);
            app.conf.0.extend(settings.into_iter().filter_map(|(name, value)| Some((key(name), value?))));
            false
        });
    }
}
