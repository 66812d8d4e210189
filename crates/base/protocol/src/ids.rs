//! The form of the ids that callers choose.

use crate::{ApiError, ErrorCode};

pub const MAX_ID_BYTES: usize = 128;

pub fn check_id(field: &str, id: &str) -> Result<(), ApiError> {
    if id.is_empty() || id.len() > MAX_ID_BYTES || id.contains(char::is_control) {
        return Err(ErrorCode::InvalidArgument.with(format_args!(
            "{field} must be 1 to {MAX_ID_BYTES} bytes of printable text"
        )));
    }
    Ok(())
}
