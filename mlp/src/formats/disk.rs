//! Whole files, to and from the disk.

use crate::error::{Error, Result};
use std::fs::{self, File};
use std::io::{self, Write};
use std::{path::Path, path::PathBuf, vec::Vec};

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|cause| Error::Io {
        action: "read",
        path: path.into(),
        cause,
    })
}

pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).map_err(|cause| Error::Io {
        action: "write",
        path: path.into(),
        cause,
    })
}

/// Writes a neighbour and renames it. As far as that allows, it does what a plain write would.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = match fs::metadata(path) {
        Ok(old) if old.is_dir() => return Err(io::Error::other("it is not a regular file")),
        // A pipe or a device has no contents to protect, and must not be replaced.
        Ok(old) if !old.is_file() => return fs::write(path, bytes),
        // Renaming asks only for the folder's permission, so this asks for the file's.
        Ok(_) => Some(File::options().write(true).open(path)?.metadata()?),
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let path = follow_links(path)?;
    let folder = path.parent().unwrap_or(&path);
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        #[cfg(unix)]
        keep_owner(file.as_file(), &old);
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path).map_err(|error| error.error)?;
    sync_folder(folder)
}

/// The end of a chain of symbolic links, which need not exist. The caller has ruled out a circle.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    while path.is_symlink() {
        let target = path.read_link()?;
        path.pop();
        path.push(target);
    }
    Ok(path)
}

/// Only root may give a file away, and others only to a group of their own. Each keeps what they
/// may.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let _ = fchown(file, None, Some(old.gid()));
    let _ = fchown(file, Some(old.uid()), None);
}

/// Makes the renaming survive a power cut, where the system can open and sync a folder.
fn sync_folder(folder: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => {
            Ok(())
        }
        result => result,
    }
}
