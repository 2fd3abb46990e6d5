/// The bucket and the key that an `s3://` or `s3a://` URL names.
pub fn s3_object(text: &str) -> Option<(&str, &str)> {
    let (_, rest) =
        text.split_once("://").filter(|(scheme, _)| matches!(&*scheme.to_ascii_lowercase(), "s3" | "s3a"))?;
    Some(rest.split_once('/').unwrap_or((rest, "")))
}

/// Refuses, by its scheme, a URL that the native engine cannot read.
pub fn check_readable(text: &str) -> Result<(), String> {
    if s3_object(text).is_some() { Ok(()) } else { local_path(text).map(drop) }
}

/// The path that a plain path or a `local:` or `file:` URL names. Any other scheme is refused by name.
pub fn local_path(text: &str) -> Result<&str, String> {
    let is_scheme = |scheme: &str| scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c));
    match text.split_once(':') {
        Some(("local" | "file", rest)) => Ok(rest.strip_prefix("//").unwrap_or(rest)),
        Some((scheme, rest)) if rest.starts_with("//") && is_scheme(scheme) => {
            Err(format!("{scheme}:// is not supported; use a path in the image or on a volume"))
        }
        _ => Ok(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn local_urls_become_paths_and_others_are_named() {
        for text in ["/a/b:c", "file:/a/b:c", "file:///a/b:c", "local:///a/b:c"] {
            assert_eq!(local_path(text), Ok("/a/b:c"));
        }
        assert!(local_path("hdfs://node/a").unwrap_err().starts_with("hdfs:// is not supported"));
    }
}
