//! The audit's text: arguments and results as JSON, with personal data masked.

use serde::Serialize;
use serde_json::Value;

/// Fields that are personal whatever they hold.
const PERSONAL_FIELDS: [&str; 5] = ["address", "recipient", "phone", "email", "payer"];
const MAX_BYTES: usize = 4096;

pub fn masked(value: &impl Serialize) -> String {
    let mut json = serde_json::to_string(value).unwrap_or_default();
    if PERSONAL_FIELDS.iter().any(|field| json.contains(field)) {
        let mut tree = serde_json::to_value(value).unwrap_or_default();
        hide_personal_fields(&mut tree);
        json = tree.to_string();
    }
    let masked = text::mask::personal(&json);
    masked[..masked.floor_char_boundary(MAX_BYTES)].to_owned()
}

fn hide_personal_fields(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(hide_personal_fields),
        Value::Object(fields) => {
            for (name, value) in fields {
                if PERSONAL_FIELDS.iter().any(|field| name.contains(field)) && !value.is_null() {
                    *value = "***".into();
                }
                hide_personal_fields(value);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::masked;

    #[test]
    fn addresses_and_phone_numbers_are_hidden() {
        let audit = masked(
            &json!({"order": "FW1", "change": [{"new_address": {"line": "1 Elm Road"}}], "note": "call 13812345678"}),
        );
        assert!(
            audit.contains("FW1") && !audit.contains("Elm") && !audit.contains("13812345678"),
            "{audit}"
        );
    }
}
