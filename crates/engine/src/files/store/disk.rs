//! Local folders and mounted volumes. Output is gathered beside its target, and one rename publishes it.

use std::fs::{self, File, Metadata};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::num::NonZeroU64;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use bytes::Bytes;
use itertools::Itertools;
use rustix::fs::{Advice, CWD, RenameFlags, fadvise, renameat_with};
use rustix::io::Errno;

use super::{Draft, Entry, Kind, Part, Site, Store};
use crate::Result;
use crate::error::During;
use crate::files::scratch;
use crate::files::staging::Staging;

/// The disk works while the task does, so that little is left to wait for at the end.
const WRITE_BEHIND_BYTES: u64 = 2 << 20;

pub struct Disk;

impl Store for Disk {
    fn find(&self, path: &Path) -> io::Result<Option<Entry>> {
        match path.symlink_metadata() {
            Err(error) if is_absence(&error) => Ok(None),
            found => found.map(|_| Some(entry(path.to_owned()))),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        fs::read_dir(folder)?.map(|child| Ok(entry(child?.path()))).collect()
    }

    fn open(&self, file: &Entry, offset: u64) -> io::Result<Box<dyn Read>> {
        let mut file = File::open(&file.path)?;
        file.seek(SeekFrom::Start(offset))?;
        Ok(Box::new(file))
    }

    fn read(&self, file: &Entry, range: Range<u64>) -> io::Result<Bytes> {
        let len = range.end - range.start;
        let (mut source, mut bytes) = (File::open(&file.path)?, Vec::with_capacity(len as usize));
        source.seek(SeekFrom::Start(range.start))?;
        if source.take(len).read_to_end(&mut bytes)? as u64 != len {
            return Err(io::Error::other("it has changed since it was listed"));
        }
        Ok(bytes.into())
    }

    fn put(&self, file: &Path, content: &[u8]) -> io::Result<()> {
        let draft = file.with_file_name(".draft");
        file.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(&draft, content).and_then(|()| sync(&draft)).and_then(|()| fs::rename(draft, file))
    }

    fn remove(&self, folder: &Path) -> io::Result<()> {
        scratch::discard(folder);
        Ok(())
    }

    fn remove_file(&self, file: &Path) -> io::Result<()> {
        fs::remove_file(file)
    }

    fn site(&self, target: &Path, name: &str) -> Site {
        let drafts = target.with_file_name(name);
        Site { files: drafts.join("output"), drafts }
    }

    fn prepare(&self, site: &Site) -> io::Result<()> {
        fs::create_dir_all(&site.drafts).and_then(|()| fs::create_dir_all(&site.files))
    }

    fn draft(&self, part: Part) -> io::Result<Box<dyn Draft>> {
        match File::create_new(&part.draft) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Err(io::Error::other(
                "this executor does not see the driver's folder, so it is not on shared storage",
            )),
            file => Ok(Box::new(DraftFile { file: file?, part, unsent: 0..0 })),
        }
    }

    fn place(&self, part: &Part) -> io::Result<()> {
        part.file.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::rename(&part.draft, &part.file)
    }

    fn settle(&self, top: &Path, parts: &[Part]) -> io::Result<()> {
        let folders =
            parts.iter().flat_map(|part| part.file.ancestors().skip(1).take_while(|folder| *folder != top));
        folders.unique().chain([top]).try_for_each(sync)
    }

    fn publish(&self, staging: &Staging, parts: &[Part], (marker, content): (&str, &[u8])) -> Result<()> {
        let (output, target) = (&staging.site.files, &staging.target);
        let gather = || {
            parts.iter().try_for_each(|part| self.place(part))?;
            fs::write(output.join(marker), content)?;
            sync(&output.join(marker)).and_then(|()| self.settle(output, parts))
        };
        gather().on_path("commit", target)?;
        let moved =
            if staging.check_target()? { exchange(output, target) } else { fs::rename(output, target) };
        moved.and_then(|()| target.parent().map_or(Ok(()), sync)).on_path("commit", target)?;
        // Those that were made for the target must last too. Others may be out of reach.
        target.ancestors().skip(2).for_each(|folder| _ = sync(folder));
        Ok(())
    }

    fn discard(&self, site: &Site) {
        scratch::discard(&site.drafts);
    }
}

fn is_absence(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::InvalidFilename
    )
}

fn entry(path: PathBuf) -> Entry {
    let describe = |found: Metadata| {
        let kind =
            [(found.is_file(), Kind::File), (found.is_dir(), Kind::Folder)].into_iter().find(|(is, _)| *is);
        (
            kind.map_or(Kind::Other, |(_, kind)| kind),
            found.len(),
            format!("{}.{:09}", found.mtime(), found.mtime_nsec()),
        )
    };
    let (kind, len, version) = path.metadata().map_or((Kind::Other, 0, String::new()), describe);
    Entry { path, kind, len, version }
}

fn sync(path: &Path) -> io::Result<()> {
    File::open(path)?.sync_all()
}

/// Swaps two folders. NFS cannot do that in one step, so there the old one waits beside its place, where a
/// crash would leave it whole.
fn exchange(new: &Path, old: &Path) -> io::Result<()> {
    match renameat_with(CWD, new, CWD, old, RenameFlags::EXCHANGE) {
        Err(Errno::INVAL | Errno::NOSYS) => {
            let aside = old.with_added_extension("replaced");
            fs::rename(old, &aside).and_then(|()| fs::rename(new, old)).and_then(|()| fs::rename(aside, new))
        }
        exchanged => Ok(exchanged?),
    }
}

struct DraftFile {
    file: File,
    part: Part,
    /// The bytes that the kernel has not been asked to write out yet.
    unsent: Range<u64>,
}

impl Write for DraftFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let len = self.file.write(bytes)?;
        self.unsent.end += len as u64;
        if let Some(waiting) =
            NonZeroU64::new(self.unsent.end - self.unsent.start).filter(|len| len.get() >= WRITE_BEHIND_BYTES)
        {
            // On pages that are still dirty, this advice only starts the writing.
            let _ = fadvise(&self.file, self.unsent.start, Some(waiting), Advice::DontNeed);
            self.unsent.start = self.unsent.end;
        }
        Ok(len)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Draft for DraftFile {
    fn finish(self: Box<Self>) -> io::Result<Part> {
        self.file.sync_all().map(|()| self.part)
    }
}
