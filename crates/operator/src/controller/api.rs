//! Requests to the API server, and what its answers mean.

use std::time::Duration;

use firesteel_api::labels;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::Client;
use kube::api::{DeleteParams, GetParams, ListParams, Patch, PatchParams, PostParams, Preconditions};
use kube::core::Request;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};

use crate::kinds::{self, Kind};
use crate::plan::{Refusal, Stall};

/// Longer than the API server's own limit for a request, so this catches only a dead connection.
const TIMEOUT: Duration = Duration::from_secs(70);
const MANAGER: &str = "firesteel-operator";

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Kube(#[from] kube::Error),
    #[error(transparent)]
    Request(#[from] kube::core::request::Error),
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    #[error(transparent)]
    Credentials(#[from] firesteel_contract::CredentialsError),
    #[error("the API server did not answer in time")]
    Timeout,
    /// Not a fault of the request, and something for the planner to decide on.
    #[error("{0}")]
    Refused(Refusal),
}

impl From<firesteel_api::Invalid> for Error {
    fn from(invalid: firesteel_api::Invalid) -> Self {
        Self::Refused(Refusal::Invalid(invalid))
    }
}

impl Error {
    fn code(&self) -> Option<u16> {
        if let Self::Kube(kube::Error::Api(status)) = self { Some(status.code) } else { None }
    }

    /// The object exists already, or has changed since it was read.
    pub fn is_conflict(&self) -> bool {
        self.code() == Some(409)
    }

    /// "Not found" names the object if that is what is missing, and nothing if the cluster lacks the endpoint.
    pub fn is_unserved(&self) -> bool {
        matches!(self, Self::Kube(kube::Error::Api(status)) if status.code == 404 && status.details.as_ref().is_none_or(|details| details.name.is_empty()))
    }

    pub fn is_already_exists(&self) -> bool {
        matches!(self, Self::Kube(kube::Error::Api(status)) if status.is_already_exists())
    }

    /// Reads the answer to a create. What is not a refusal stays an error, and is simply retried.
    pub fn judged(self, kind: &Kind) -> Self {
        let Self::Kube(kube::Error::Api(status)) = &self else { return self };
        let message = status.message.clone();
        let for_now =
            |reason: &str| Refusal::ForNow(Stall { reason: reason.into(), message: message.clone() });
        Self::Refused(match status.code {
            403 if message.contains("exceeded quota") || message.contains("status unknown for quota") => {
                for_now("QuotaExceeded")
            }
            403 if message.contains("serviceaccount") && message.contains("not found") => {
                for_now("ServiceAccountNotFound")
            }
            409 if status.is_already_exists() => for_now("NameInUse"),
            // Admission plugins say so while an API server starts.
            403 if message.contains("not yet ready to handle request") => for_now("ApiServerError"),
            500 => for_now("ApiServerError"),
            404 => {
                Refusal::Rejected(format!("the cluster does not serve {}; is it installed?", kind.resource))
            }
            400 | 403 | 413 | 422 => Refusal::Rejected(message),
            _ => return self,
        })
    }
}

/// Turns "not found" into nothing.
pub fn optional<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.code() == Some(404) => Ok(None),
        result => result.map(Some),
    }
}

/// Doubles from 100 ms to a minute, with jitter so that applications that failed together do not retry together.
pub fn back_off(failures: u32) -> Duration {
    let jitter = 1.0 + fastrand::f64() / 4.0;
    (Duration::from_millis(50) * (1 << failures.min(11))).min(Duration::from_secs(60)).mul_f64(jitter)
}

/// The objects of one kind in one namespace.
pub struct Collection<'a> {
    client: &'a Client,
    kind: &'static Kind,
    request: Request,
}

impl<'a> Collection<'a> {
    pub fn new(client: &'a Client, kind: &'static Kind, namespace: &str) -> Self {
        Self { client, kind, request: Request::new(kind.path(namespace)) }
    }

    async fn send<T: DeserializeOwned>(&self, request: http::Request<Vec<u8>>) -> Result<T> {
        Ok(tokio::time::timeout(TIMEOUT, self.client.request(request))
            .await
            .map_err(|_| Error::Timeout)??)
    }

    pub async fn get<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        optional(self.send(self.request.get(name, &GetParams::default())?).await)
    }

    pub async fn list<T: DeserializeOwned>(&self, parameters: &ListParams) -> Result<T> {
        self.send(self.request.list(parameters)?).await
    }

    pub async fn create<T: DeserializeOwned>(&self, object: &impl Serialize) -> Result<T> {
        let parameters = PostParams { dry_run: false, field_manager: Some(MANAGER.into()) };
        self.send(self.request.create(&parameters, serde_json::to_vec(object)?)?).await
    }

    pub async fn patch<T: DeserializeOwned>(
        &self,
        name: &str,
        subresource: Option<&str>,
        patch: Patch<Value>,
    ) -> Result<T> {
        let parameters = PatchParams { field_manager: Some(MANAGER.into()), ..PatchParams::default() };
        self.send(match subresource {
            Some(subresource) => self.request.patch_subresource(subresource, name, &parameters, &patch)?,
            None => self.request.patch(name, &parameters, &patch)?,
        })
        .await
    }

    /// Replaces the status of the version that `metadata` is from, and returns the new version.
    pub async fn write_status(
        &self,
        metadata: &ObjectMeta,
        status: &impl Serialize,
    ) -> Result<Option<String>> {
        #[derive(serde::Deserialize)]
        struct Written {
            metadata: Version,
        }
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Version {
            resource_version: Option<String>,
        }
        let patch = serde_json::from_value(json!([
            {"op": "replace", "path": "/metadata/resourceVersion", "value": metadata.resource_version},
            {"op": "add", "path": "/status", "value": status},
        ]))?;
        let name = metadata.name.as_deref().unwrap_or_default();
        Ok(self.patch::<Written>(name, Some("status"), Patch::Json(patch)).await?.metadata.resource_version)
    }

    /// Deletes an object if it still meets `preconditions`. One that is gone or does not is no error.
    pub async fn delete(&self, name: &str, preconditions: Preconditions) -> Result<()> {
        let request = self.request.delete(name, &DeleteParams::background().preconditions(preconditions))?;
        match optional(self.send::<IgnoredAny>(request).await) {
            Err(error) if !error.is_conflict() => Err(error),
            _ => Ok(()),
        }
    }

    /// Deletes an object if it belongs to this attempt, and not to a later one or to someone else.
    pub async fn delete_of_attempt(&self, name: &str, submission: &str) -> Result<()> {
        // A Secret's name is the attempt's alone, and deleting by selector would return its content.
        if self.kind == kinds::SECRET {
            return self.delete(name, Preconditions::default()).await;
        }
        let selection = ListParams::default()
            .fields(&format!("metadata.name={name}"))
            .labels(&format!("{}={submission}", labels::SUBMISSION_ID));
        optional(
            self.send::<IgnoredAny>(self.request.delete_collection(&DeleteParams::default(), &selection)?)
                .await,
        )
        .map(drop)
    }
}
