//! A draft in S3 is a multipart upload that is not yet completed. Its bytes are at their final key, unseen.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::mem;

use object_store::ObjectStoreExt;
use object_store::aws::AmazonS3;
use object_store::multipart::{MultipartStore, PartId};
use object_store::path::Path as Key;
use tokio::task::JoinHandle;

use super::s3::{delete, key};
use super::{Draft, Part};
use crate::runtime::{RUNTIME, block_on};

/// S3 takes 10,000 pieces, so a file may have 78 GiB.
const PIECE_BYTES: usize = 8 << 20;
const PIECES_AT_ONCE: usize = 2;

/// Dropping one that is not finished gives it up.
pub struct Upload {
    client: AmazonS3,
    key: Key,
    id: String,
    /// Its receipt is the upload's id, and then each piece's.
    part: Option<Part>,
    buffer: Vec<u8>,
    pieces: usize,
    sending: VecDeque<JoinHandle<object_store::Result<PartId>>>,
}

impl Upload {
    /// Leaves a note at the draft's path, with which [`abort`] can end the upload if this process dies.
    pub fn start(client: &AmazonS3, mut part: Part) -> io::Result<Self> {
        let (file, note) = (key(&part.file)?, key(&part.draft)?);
        let id = block_on(client.create_multipart(&file))?;
        let content = format!("{id}\n{file}");
        part.receipt.push(id.clone());
        let (client, part) = (client.clone(), Some(part));
        let upload =
            Self { client, key: file, id, part, buffer: Vec::new(), pieces: 0, sending: VecDeque::new() };
        block_on(upload.client.put(&note, content.into()))?;
        Ok(upload)
    }

    fn send(&mut self) -> io::Result<()> {
        self.wait_until(PIECES_AT_ONCE - 1)?;
        let (client, key, id, index) = (self.client.clone(), self.key.clone(), self.id.clone(), self.pieces);
        let piece = mem::take(&mut self.buffer).into();
        self.sending.push_back(RUNTIME.spawn(async move { client.put_part(&key, &id, index, piece).await }));
        self.pieces += 1;
        Ok(())
    }

    fn wait_until(&mut self, left: usize) -> io::Result<()> {
        for sent in self.sending.drain(..self.sending.len().saturating_sub(left)) {
            let piece = block_on(sent)??;
            self.part.iter_mut().for_each(|part| part.receipt.push(piece.content_id.clone()));
        }
        Ok(())
    }
}

impl Write for Upload {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.buffer.len() == PIECE_BYTES {
            self.send()?;
        }
        self.buffer.write(&bytes[..bytes.len().min(PIECE_BYTES - self.buffer.len())])
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Draft for Upload {
    fn finish(mut self: Box<Self>) -> io::Result<Part> {
        self.send()?;
        self.wait_until(0)?;
        self.part.take().ok_or(io::ErrorKind::NotFound.into())
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        if let Some(note) = self.part.as_ref().and_then(|part| key(&part.draft).ok()) {
            self.sending.iter().for_each(JoinHandle::abort);
            let _ = block_on(end(&self.client, &self.key, &self.id, &note));
        }
    }
}

pub async fn complete(client: &AmazonS3, part: &Part) -> io::Result<()> {
    let (id, pieces) = part.receipt.split_first().ok_or(io::ErrorKind::NotFound)?;
    let pieces = pieces.iter().map(|piece| PartId { content_id: piece.clone() }).collect();
    client.complete_multipart(&key(&part.file)?, id, pieces).await?;
    // A note that stays is swept with the rest, and must not break a commit off.
    let _ = client.delete(&key(&part.draft)?).await;
    Ok(())
}

/// Gives up the upload that a note names. One that has ended already is no error.
pub async fn abort(client: &AmazonS3, note: &Key) -> object_store::Result<()> {
    let content = match client.get(note).await {
        Err(object_store::Error::NotFound { .. }) => return Ok(()),
        found => found?.bytes().await?,
    };
    match String::from_utf8_lossy(&content).split_once('\n') {
        Some((id, file)) => end(client, &Key::parse(file)?, id, note).await,
        None => delete(client, vec![note.clone()]).await,
    }
}

/// The note stays if the upload may still stand, for nothing else tells of it.
async fn end(client: &AmazonS3, file: &Key, id: &str, note: &Key) -> object_store::Result<()> {
    match client.abort_multipart(file, &id.to_owned()).await {
        Ok(()) | Err(object_store::Error::NotFound { .. }) => delete(client, vec![note.clone()]).await,
        failed => failed,
    }
}
