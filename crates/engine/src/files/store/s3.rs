//! A bucket of S3, or of a server that speaks its protocol.
//!
//! Files appear one at a time there. So while output is being published its folder holds [`PENDING`], which
//! keeps other writers out and makes readers refuse the folder.

use std::collections::HashSet;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use backon::{ExponentialBuilder, Retryable};
use bytes::{Buf, Bytes};
use firesteel_contract::s3_object;
use futures::stream::{self, BoxStream};
use futures::{StreamExt, TryStreamExt};
use object_store::aws::AmazonS3;
use object_store::path::Path as Key;
use object_store::{GetOptions, GetRange, GetResult, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode};

use super::s3_upload::{self, Upload};
use super::{Draft, Entry, Kind, Part, Site, Store};
use crate::Result;
use crate::error::During;
use crate::files::staging::{MARKERS, PENDING, Staging};
use crate::runtime::block_on;

const REQUESTS_AT_ONCE: usize = 16;

#[derive(Clone)]
pub struct Bucket(pub AmazonS3);

pub fn key(path: &Path) -> io::Result<Key> {
    let (_, key) = path.to_str().and_then(s3_object).ok_or(io::ErrorKind::InvalidFilename)?;
    Key::parse(key).map_err(io::Error::other)
}

/// The client sends a delete as a POST, and so does not send it again after a reset or a timeout.
pub async fn delete(client: &AmazonS3, keys: Vec<Key>) -> object_store::Result<()> {
    let once =
        || client.delete_stream(stream::iter(keys.clone()).map(Ok).boxed()).try_for_each(async |_| Ok(()));
    once.retry(ExponentialBuilder::new())
        .when(|error| matches!(error, object_store::Error::Generic { .. }))
        .await
}

fn file(path: PathBuf, found: ObjectMeta) -> Entry {
    Entry { path, kind: Kind::File, len: found.size, version: found.e_tag.unwrap_or_default() }
}

fn folder(path: PathBuf) -> Entry {
    Entry { path, kind: Kind::Folder, len: 0, version: String::new() }
}

impl Store for Bucket {
    fn find(&self, path: &Path) -> io::Result<Option<Entry>> {
        let key = key(path)?;
        if !key.is_root() {
            match block_on(self.0.head(&key)) {
                Err(object_store::Error::NotFound { .. }) => {}
                found => return Ok(Some(file(path.to_owned(), found?))),
            }
        }
        Ok(block_on(self.0.list(Some(&key)).try_next())?.map(|_| folder(path.to_owned())))
    }

    fn list(&self, parent: &Path) -> io::Result<Vec<Entry>> {
        let prefix = key(parent)?;
        let listing = block_on(self.0.list_with_delimiter(Some(&prefix)))?;
        let path = |child: &Key| parent.join(child.filename().unwrap_or_default());
        // Some tools mark a folder with an empty object of the folder's own name.
        let objects = listing.objects.into_iter().filter(|object| object.location != prefix);
        let files = objects.map(|object| file(path(&object.location), object));
        Ok(files.chain(listing.common_prefixes.iter().map(|child| folder(path(child)))).collect())
    }

    fn open(&self, file: &Entry, offset: u64) -> io::Result<Box<dyn Read>> {
        if offset >= file.len {
            return Ok(Box::new(io::empty()));
        }
        let rest = self.rest(file, offset)?;
        Ok(Box::new(Download {
            bucket: self.clone(),
            file: file.clone(),
            asked: offset,
            received: offset,
            piece: Bytes::new(),
            rest,
        }))
    }

    fn read(&self, file: &Entry, range: Range<u64>) -> io::Result<Bytes> {
        if range.is_empty() { Ok(Bytes::new()) } else { Ok(block_on(self.get(file, range.into())?.bytes())?) }
    }

    fn put(&self, file: &Path, content: &[u8]) -> io::Result<()> {
        Ok(block_on(self.0.put(&key(file)?, content.to_vec().into())).map(drop)?)
    }

    fn remove(&self, folder: &Path) -> io::Result<()> {
        block_on(self.delete_within(&key(folder)?, |_| true))
    }

    fn remove_file(&self, file: &Path) -> io::Result<()> {
        Ok(block_on(delete(&self.0, vec![key(file)?]))?)
    }

    /// Inside the target, since a policy may allow writing nowhere else.
    fn site(&self, target: &Path, name: &str) -> Site {
        Site { drafts: target.join(name), files: target.to_owned() }
    }

    fn prepare(&self, _: &Site) -> io::Result<()> {
        Ok(())
    }

    fn draft(&self, part: Part) -> io::Result<Box<dyn Draft>> {
        Ok(Box::new(Upload::start(&self.0, part)?))
    }

    fn place(&self, part: &Part) -> io::Result<()> {
        block_on(s3_upload::complete(&self.0, part))
    }

    fn publish(&self, staging: &Staging, parts: &[Part], marker: (&str, &[u8])) -> Result<()> {
        let target = &staging.target;
        let pending = key(&target.join(PENDING)).on_path("commit", target)?;
        let release = || {
            block_on(delete(&self.0, vec![pending.clone()]))
                .map_err(io::Error::from)
                .on_path("commit", target)
        };
        match block_on(self.0.put_opts(&pending, staging.owner.clone().into(), PutMode::Create.into())) {
            // An earlier attempt of this application may have left it.
            Err(object_store::Error::AlreadyExists { .. }) => staging.check_target()?,
            Err(error) => return Err(io::Error::from(error)).on_path("commit", target),
            Ok(_) => staging.check_content().or_else(|error| release().and(Err(error)))?,
        };
        block_on(self.replace(&staging.site, parts, marker)).on_path("commit", target)?;
        release()
    }

    fn discard(&self, site: &Site) {
        let abort_all = || {
            let notes = self.0.list(Some(&key(&site.drafts)?));
            let abort = |note: ObjectMeta| async move { s3_upload::abort(&self.0, &note.location).await };
            // One that fails must not keep the others.
            let outcomes: Vec<_> =
                block_on(notes.map_ok(abort).try_buffer_unordered(REQUESTS_AT_ONCE).collect());
            io::Result::Ok(outcomes.into_iter().collect::<object_store::Result<()>>()?)
        };
        if let Err(error) = abort_all() {
            tracing::warn!("cannot give up the uploads in {}: {error}", site.drafts.display());
        }
    }
}

impl Bucket {
    /// Fails if the object was replaced since it was found, for its parts would no longer fit together.
    fn get(&self, file: &Entry, range: GetRange) -> io::Result<GetResult> {
        let if_match = Some(file.version.clone()).filter(|tag| !tag.is_empty());
        let options = GetOptions { range: Some(range), if_match, ..GetOptions::default() };
        match block_on(self.0.get_opts(&key(&file.path)?, options)) {
            Err(object_store::Error::Precondition { .. }) => {
                Err(io::Error::other("it has changed since it was listed"))
            }
            response => Ok(response?),
        }
    }

    fn rest(&self, file: &Entry, offset: u64) -> io::Result<BoxStream<'static, object_store::Result<Bytes>>> {
        Ok(self.get(file, GetRange::Offset(offset))?.into_stream().fuse().boxed())
    }

    /// The old marker goes first and the new one comes last, for the tools that go by markers alone.
    async fn replace(&self, site: &Site, parts: &[Part], (marker, content): (&str, &[u8])) -> io::Result<()> {
        let (target, drafts) = (key(&site.files)?, key(&site.drafts)?);
        delete(&self.0, MARKERS.map(|marker| target.clone().join(marker)).into()).await?;
        let completions = stream::iter(parts).map(|part| s3_upload::complete(&self.0, part));
        completions.buffer_unordered(REQUESTS_AT_ONCE).try_collect::<()>().await?;
        let mut kept = parts.iter().map(|part| key(&part.file)).collect::<io::Result<HashSet<_>>>()?;
        kept.insert(target.clone().join(PENDING));
        self.delete_within(&target, |old| !kept.contains(old) && !old.prefix_matches(&drafts)).await?;
        self.0.put(&target.join(marker), content.to_vec().into()).await?;
        Ok(())
    }

    async fn delete_within(&self, prefix: &Key, is_doomed: impl Fn(&Key) -> bool) -> io::Result<()> {
        let mut keys: Vec<_> =
            self.0.list(Some(prefix)).map_ok(|object| object.location).try_collect().await?;
        keys.retain(is_doomed);
        Ok(delete(&self.0, keys).await?)
    }
}

/// The client mends a broken download only in its first three minutes. This does so for as long as bytes come.
struct Download {
    bucket: Bucket,
    file: Entry,
    /// The offset of the latest request, and the one that has been reached.
    asked: u64,
    received: u64,
    piece: Bytes,
    rest: BoxStream<'static, object_store::Result<Bytes>>,
}

impl Read for Download {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.piece.is_empty() && self.received < self.file.len {
            match block_on(self.rest.try_next()) {
                Err(_) if self.received > self.asked => {
                    (self.rest, self.asked) = (self.bucket.rest(&self.file, self.received)?, self.received);
                }
                piece => self.piece = piece?.ok_or(io::ErrorKind::UnexpectedEof)?,
            }
            self.received += self.piece.len() as u64;
        }
        (&mut self.piece).reader().read(buffer)
    }
}
