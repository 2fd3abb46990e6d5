//! Turns Hadoop's `fs.s3a` settings into a client. What they leave open comes from the `AWS_` variables.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use firesteel_contract::Conf;
use firesteel_contract::conf::keys;
use object_store::aws::{AmazonS3, AmazonS3Builder, AmazonS3ConfigKey, AwsCredential};
use object_store::{BackoffConfig, Certificate, ClientOptions, RetryConfig, StaticCredentialProvider};

use crate::runtime::choose_cryptography;
use crate::{Error, Result};

/// How long a server may say nothing. A whole download may take any time.
const SILENCE: Duration = Duration::from_secs(60);

pub fn connect(conf: &Conf, bucket: &str) -> Result<AmazonS3> {
    let conf = conf.for_bucket(bucket);
    choose_cryptography();
    // By default the waits add up to half a minute, which S3 may need to stop throttling.
    let backoff =
        BackoffConfig { init_backoff: Duration::from_millis(500), base: 3.0, ..BackoffConfig::default() };
    let retry =
        RetryConfig { backoff, max_retries: conf.get(keys::S3_RETRIES)? as usize, ..RetryConfig::default() };
    let mut builder =
        AmazonS3Builder::from_env().with_bucket_name(bucket).with_retry(retry).with_client_options(options());
    let (endpoint, region) = address(&conf, bucket)?;
    if let Some(Endpoint { url, names_bucket }) = endpoint {
        builder = builder
            .with_config(AmazonS3ConfigKey::S3Endpoint, url)
            .with_virtual_hosted_style_request(names_bucket);
    }
    if let Some(region) = region {
        builder = builder.with_region(region);
    }
    builder = match (conf.get(keys::S3_ACCESS_KEY)?, conf.get(keys::S3_SECRET_KEY)?) {
        (Some(key_id), Some(secret_key)) => {
            let credential = AwsCredential { key_id, secret_key, token: conf.get(keys::S3_SESSION_TOKEN)? };
            builder.with_credentials(Arc::new(StaticCredentialProvider::new(credential)))
        }
        (None, None) => builder.with_skip_signature(conf.get(keys::S3_CREDENTIALS)?.contains("Anonymous")),
        _ => {
            let (access, secret) = (keys::S3_ACCESS_KEY.name, keys::S3_SECRET_KEY.name);
            return Err(Error::application(format!("set both {access} and {secret}, or neither")));
        }
    };
    builder.build().map_err(|error| Error::path(format!("s3://{bucket}"), error.to_string()))
}

/// Trusts the public authorities as well as the system's, of which a minimal image has none.
fn options() -> ClientOptions {
    let options =
        ClientOptions::new().with_allow_http(true).with_timeout_disabled().with_read_timeout(SILENCE);
    let authorities =
        webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().flat_map(|der| Certificate::from_der(der));
    authorities.fold(options, ClientOptions::with_root_certificate)
}

#[derive(Debug, PartialEq)]
struct Endpoint {
    url: String,
    names_bucket: bool,
}

/// The endpoint and the region, where the settings give them.
fn address(conf: &Conf, bucket: &str) -> Result<(Option<Endpoint>, Option<String>)> {
    let region = conf.get(keys::S3_REGION)?;
    let Some(text) = conf.get(keys::S3_ENDPOINT)? else { return Ok((None, region)) };
    let default_scheme = if conf.get(keys::S3_TLS)? { "https" } else { "http" };
    let (scheme, rest) =
        text.trim_end_matches('/').split_once("://").unwrap_or((default_scheme, text.trim_end_matches('/')));
    let host = rest.split([':', '/']).next().unwrap_or_default();
    let is_address = host.starts_with('[') || host.parse::<IpAddr>().is_ok();
    // A certificate for `*.host` does not cover a bucket with a dot.
    let names_bucket = !(conf.get(keys::S3_PATH_STYLE)? || is_address || bucket.contains('.'));
    let url = if names_bucket { format!("{scheme}://{bucket}.{rest}") } else { format!("{scheme}://{rest}") };
    let in_host = host.strip_suffix(".amazonaws.com").and_then(|host| host.rsplit('.').next());
    let in_host = in_host.map(|label| label.trim_start_matches("s3-")).filter(|label| label.contains('-'));
    Ok((Some(Endpoint { url, names_bucket }), region.or(in_host.map(str::to_owned))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn endpoints_are_read_as_hadoop_reads_them() {
        for (settings, url, region) in [
            (
                &[("endpoint", "s3.eu-west-1.amazonaws.com")][..],
                "https://data.s3.eu-west-1.amazonaws.com",
                Some("eu-west-1"),
            ),
            (&[("endpoint", "https://s3.amazonaws.com/")], "https://data.s3.amazonaws.com", None),
            (
                &[("endpoint", "http://10.0.0.1:9000"), ("endpoint.region", "here")],
                "http://10.0.0.1:9000",
                Some("here"),
            ),
            (
                &[
                    ("endpoint", "store:9000"),
                    ("path.style.access", "TRUE"),
                    ("connection.ssl.enabled", "false"),
                ],
                "http://store:9000",
                None,
            ),
            (
                &[("endpoint", "all"), ("bucket.data.endpoint", "own"), ("bucket.other.endpoint", "other")],
                "https://data.own",
                None,
            ),
        ] {
            let conf = Conf::from_iter(
                settings.iter().map(|(key, value)| (format!("spark.hadoop.fs.s3a.{key}"), *value)),
            );
            let (endpoint, found) = address(&conf.for_bucket("data"), "data").unwrap();
            assert_eq!((&endpoint.unwrap().url[..], found.as_deref()), (url, region));
        }
    }
}
