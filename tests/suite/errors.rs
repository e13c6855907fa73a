//! Errors as a program sees them: their kind, their place and their cause.

use std::error::Error as _;
use std::io;

use agarium::format::{self, Notes, Target};
use agarium::{Error, ErrorKind};

/// The kind of the system's error that lies behind `error`.
fn io_kind(error: &Error) -> Option<io::ErrorKind> {
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.find_map(|cause| cause.downcast_ref::<io::Error>()).map(io::Error::kind)
}

#[test]
fn a_fault_in_a_file_has_its_path_and_line() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("damaged.rle");
    std::fs::write(&path, "#C A comment\nx = 3, y = 2\n3o$\no?o!").unwrap();
    let error = format::read_file(&path).err().unwrap().in_file(&path);
    assert_eq!(error.kind(), ErrorKind::Input);
    assert_eq!(error.path(), Some(&*path));
    assert_eq!(error.line(), Some(4));
    assert!(error.to_string().starts_with(&format!("{}: line 4: ", path.display())), "{error}");
}

#[test]
fn a_file_that_cannot_be_read_or_written_keeps_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("missing").join("glider.rle");
    let unread = format::read_file(&path).err().unwrap();
    assert_eq!(unread.kind(), ErrorKind::Input);
    assert_eq!(io_kind(&unread), Some(io::ErrorKind::NotFound));

    let glider = format::parse("bo$2bo$3o!").unwrap().place().unwrap().universe;
    let target = Target::new(&path).unwrap();
    let foreseen = target.check(&glider).unwrap_err();
    let unsaved = target.save(&glider, &Notes::default()).unwrap_err();
    assert_eq!(foreseen.kind(), ErrorKind::Input);
    assert_eq!(unsaved.kind(), ErrorKind::Failure);
    for error in [foreseen, unsaved] {
        assert_eq!(error.path(), Some(&*path));
        assert_eq!(io_kind(&error), Some(io::ErrorKind::NotFound));
    }
}
