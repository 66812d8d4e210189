//! What a message must satisfy, and what the session remembers of it.

use std::{borrow::Cow, collections::BTreeMap};

use protocol::{
    ApiError, ErrorCode, MAX_ID_BYTES,
    bus::Dialogue,
    check_id,
    v1::{FilledForm, SendRequest},
};

pub const MAX_TEXT_CHARS: usize = 8000;
const MAX_ATTACHMENTS: usize = 9;
const MAX_FORM_FIELDS: usize = 16;
const MAX_FIELD_CHARS: usize = 200;
const TURNS_REMEMBERED: usize = 5;
const REMEMBERED_BYTES: usize = 300;

/// Checks a message, and masks the card numbers in it before anything else sees them.
pub fn admit(request: &mut SendRequest) -> Result<(), ApiError> {
    check_id("sessionId", &request.session_id)?;
    check_id("messageId", &request.message_id)?;
    admit_text("text", &mut request.text, MAX_TEXT_CHARS)?;
    if request.attachments.len() > MAX_ATTACHMENTS {
        return Err(ErrorCode::TooLarge.with(format_args!(
            "a message takes {MAX_ATTACHMENTS} attachments at most"
        )));
    }
    request.form.iter_mut().try_for_each(admit_form)?;
    let taps = [
        ("choiceId", &request.choice_id),
        ("confirm", &request.confirm),
        ("decline", &request.decline),
    ];
    let attachments = request.attachments.iter().map(|id| ("attachments", id));
    let seen = request.last_seen.iter().filter(|id| !id.is_empty());
    let taps = taps.into_iter().filter(|(_, id)| !id.is_empty());
    let mut given = taps.chain(request.form.iter().map(|form| ("form.id", &form.id)));
    given
        .clone()
        .chain(attachments)
        .chain(seen.map(|id| ("lastSeen", id)))
        .try_for_each(|(field, id)| check_id(field, id))?;
    match (given.next(), given.next()) {
        (Some(_), Some(_)) => {
            return Err(ErrorCode::InvalidArgument
                .with("give only one of choiceId, confirm, decline and form"));
        }
        (None, _) if request.text.trim().is_empty() && request.attachments.is_empty() => {
            return Err(ErrorCode::InvalidArgument.with("text is empty"));
        }
        _ => {}
    }
    if request.language.len() > MAX_ID_BYTES {
        return Err(ErrorCode::InvalidArgument.with("language must be a tag such as zh or en"));
    }
    Ok(())
}

fn admit_form(form: &mut FilledForm) -> Result<(), ApiError> {
    if form.values.len() > MAX_FORM_FIELDS {
        return Err(
            ErrorCode::TooLarge.with(format_args!("a form has {MAX_FORM_FIELDS} values at most"))
        );
    }
    form.values.iter_mut().try_for_each(|(name, value)| {
        check_id("a form field's name", name)?;
        admit_text("a form's value", value, MAX_FIELD_CHARS)
    })
}

/// Checks the length of anybody's words, and masks the card numbers in them.
pub fn admit_text(field: &str, words: &mut String, max_chars: usize) -> Result<(), ApiError> {
    if words.len() > max_chars && words.chars().nth(max_chars).is_some() {
        return Err(
            ErrorCode::TooLarge.with(format_args!("{field} is limited to {max_chars} characters"))
        );
    }
    // PostgreSQL stores no NUL in text.
    words.retain(|c| c != '\0');
    if let Cow::Owned(masked) = text::mask::cards(words) {
        *words = masked;
    }
    Ok(())
}

/// Keeps the start of the last five messages and replies, as lists in JSON.
pub fn remember(dialogue: &mut Dialogue, message: &str, reply: &str) {
    let memory = dialogue.memory.get_or_insert_default();
    add(&mut memory.user, "messages", message);
    add(&mut memory.system, "replies", reply);
}

fn add(namespace: &mut BTreeMap<String, String>, field: &str, words: &str) {
    if words.is_empty() {
        return;
    }
    let stored = namespace.entry(field.into()).or_default();
    let mut latest: Vec<Cow<'_, str>> = serde_json::from_str(stored).unwrap_or_default();
    latest.drain(..latest.len().saturating_sub(TURNS_REMEMBERED - 1));
    latest.push(words[..words.floor_char_boundary(REMEMBERED_BYTES)].into());
    *stored = serde_json::to_string(&latest).unwrap_or_default();
}
