//! The library's errors as Python's exceptions.

use gigaplate_engine::experiment;
use pyo3::PyErr;
use pyo3::exceptions::{PyFileExistsError, PyOSError, PyRuntimeError, PyValueError};

pub type Result<T> = std::result::Result<T, Error>;

pub struct Error(PyErr);

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        error.0
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<gigaplate_engine::Error> for Error {
    fn from(error: gigaplate_engine::Error) -> Self {
        experiment::Error::from(error).into()
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self(PyValueError::new_err(error.to_string()))
    }
}

impl From<experiment::Error> for Error {
    fn from(error: experiment::Error) -> Self {
        use experiment::Error::*;
        let exception: fn(String) -> PyErr = match error {
            FileExists { .. } | OtherPlan { .. } | OldRules { .. } => |message| {
                PyFileExistsError::new_err(
                    message + "; choose another place, or pass overwrite=True",
                )
            },
            _ if error.is_bad_input() => PyValueError::new_err,
            Write { .. } | Remove { .. } | MoveOldRuns { .. } | Io(_) => PyOSError::new_err,
            _ => PyRuntimeError::new_err,
        };
        Self(exception(format!("{:#}", anyhow::Error::from(error))))
    }
}
