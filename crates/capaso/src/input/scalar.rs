//! What an unquoted word means to kubectl, which reads YAML 1.1 with Go's numbers.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Number, Value};

/// What `!!` stands for.
pub(super) const TAGS: &str = "tag:yaml.org,2002:";

pub(super) fn plain(text: &str) -> Result<Value, String> {
    Ok(match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            true.into()
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            false.into()
        }
        _ if is_beyond_json(text) => {
            return Err(format!("{text} is a number that JSON lacks; put it in quotes"));
        }
        _ => number(text).map_or_else(|| text.into(), Value::Number),
    })
}

/// `tag` is the name after `!!`. Any other tag leaves the text as it is.
pub(super) fn tagged(text: &str, tag: Option<&str>) -> Result<Value, String> {
    let fits: fn(&Value) -> bool = match tag {
        Some("null") => Value::is_null,
        Some("bool") => Value::is_boolean,
        Some("int") => |value| value.is_number() && !value.is_f64(),
        Some("float") => Value::is_number,
        Some("binary") => {
            let bytes = BASE64_STANDARD.decode(text.replace(char::is_whitespace, ""));
            let bytes = bytes.map_err(|_| "invalid YAML: !!binary takes base64")?;
            return Ok(String::from_utf8_lossy(&bytes).into());
        }
        _ => return Ok(text.into()),
    };
    Some(plain(text)?)
        .filter(fits)
        .ok_or_else(|| "invalid YAML: the value does not fit its !! tag; remove that".to_owned())
}

fn is_beyond_json(text: &str) -> bool {
    matches!(text, ".nan" | ".NaN" | ".NAN")
        || matches!(text.strip_prefix(['+', '-']).unwrap_or(text), ".inf" | ".Inf" | ".INF")
}

fn number(text: &str) -> Option<Number> {
    if !text.starts_with(|it: char| it.is_ascii_digit() || "+-.".contains(it)) {
        return None;
    }
    let text = if text.starts_with('.') { text.to_owned() } else { text.replace('_', "") };
    whole(&text).or_else(|| Number::from_f64(text.parse().ok()?))
}

fn whole(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => (if unsigned.starts_with('0') { 8 } else { 10 }, unsigned),
    };
    let size = u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    match text.starts_with('-') {
        true => 0_i64.checked_sub_unsigned(size).map(Number::from),
        false => Some(size.into()),
    }
}
