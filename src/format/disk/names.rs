//! What a file's name says.

use std::path::Path;

const PATTERN_EXTENSIONS: [&str; 9] = ["rle", "cells", "txt", "lif", "life", "mc", "mcl", "l", "zip"];

/// The extension that names a file's format, in lower case. `.gz` does not count.
pub fn extension(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    let plain = name.strip_suffix(".gz").unwrap_or(&name);
    let (_, extension) = plain.rsplit_once('.')?;
    Some(extension.to_owned())
}

/// Whether a file is named as a pattern is. Only its content decides how it is read.
pub fn has_pattern_extension(path: &Path) -> bool {
    extension(path).is_some_and(|extension| PATTERN_EXTENSIONS.contains(&extension.as_str()))
}

pub fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// A file's name less its extension, and less `.gz`. Other dots stay.
pub fn stem(path: &Path) -> String {
    let plain = if is_gzip(path) { path.with_extension("") } else { path.to_owned() };
    plain.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether two paths lead to one file, through whatever links.
pub fn is_same_file(first: &Path, second: &Path) -> bool {
    #[cfg(unix)]
    let identity = |path: &Path| {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
    };
    #[cfg(not(unix))]
    let identity = |path: &Path| path.canonicalize().ok();
    identity(first).is_some() && identity(first) == identity(second)
}
