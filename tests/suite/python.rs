//! Our files in their real readers, and theirs in ours: NumPy and Pillow.

use crate::support::{BINARY, Sandbox, in_repository, stderr};

#[test]
#[ignore = "needs NumPy and Pillow, in the Python that $PYTHON names"]
fn numpy_and_pillow() {
    let python = std::env::var("PYTHON").unwrap_or("python3".into());
    let arguments =
        [in_repository("tests/readers.py"), BINARY.into(), in_repository("docs/lgrid.md")];
    let output = Sandbox::new().program(&python, "").args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
}
