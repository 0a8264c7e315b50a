//! Turns the SDK's errors into texts that stay the same from one try to the next.

use std::error::Error as _;
use std::iter::successors;

use azure_core::Error;
use azure_core::error::ErrorKind;
use serde_json::Value;

pub const UNREADABLE: &str = "the answer to the request for an Entra token could not be read";

pub fn describe(error: Error) -> String {
    // The SDK wraps the cause in errors that add only advice for its own users.
    let wrapped =
        |error: &'_ Error| -> bool { error.source().is_some_and(|source| source.is::<Error>()) };
    let causes = successors(Some(&error), |&error| error.source()?.downcast_ref::<Error>());
    for cause in causes {
        match cause.kind() {
            ErrorKind::HttpResponse { status, raw_response, .. } => {
                let body = raw_response.as_ref().map(|response| response.body().as_ref());
                return refusal(u16::from(*status), body.unwrap_or_default());
            }
            // A parser's message quotes its input, which may hold a token.
            ErrorKind::DataConversion => break,
            _ if !wrapped(cause) => return format!("could not get an Entra token: {cause}"),
            _ => {}
        }
    }
    UNREADABLE.to_owned()
}

/// Only the codes of an answer are kept. Its description carries a trace ID and the time, and can
/// quote what was sent.
fn refusal(status: u16, body: &[u8]) -> String {
    let body: Value = serde_json::from_slice(body).unwrap_or_default();
    let Some(code) = body.pointer("/error_codes/0").and_then(Value::as_u64) else {
        return format!("the request for an Entra token was refused with HTTP status {status}");
    };
    let meaning = match code {
        7000215 => "the client secret is wrong",
        7000222 => "the client secret has expired",
        700016 => "the tenant has no application with this client ID",
        90002 | 900023 => "there is no such tenant",
        700027 => "the certificate is not valid for this application",
        70021 | 70025 | 700211 | 700212 | 700213 => {
            "the identity has no federated credential that matches capaso's ServiceAccount"
        }
        _ => "look the code up at https://login.microsoftonline.com/error",
    };
    format!("Entra refused a token with AADSTS{code}: {meaning}")
}

/// Entra's descriptions hold line breaks, on which the SDK's own parser of refusals fails, losing
/// the code. So the transport hands over a refusal without its description.
pub fn codes_only(body: &[u8]) -> Vec<u8> {
    // Not every endpoint has the field `error_codes`, but all begin a description with the code.
    let text = String::from_utf8_lossy(body);
    let code = text.split_once("AADSTS").and_then(|(_, rest)| {
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<i32>().ok()
    });
    serde_json::json!({ "error_codes": code.as_slice() }).to_string().into_bytes()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_keeps_only_its_code() {
        let body =
            br#"{"error_description": "AADSTS700213: No match for 's3cret'.\r\nTrace ID: 7"}"#;
        let text = refusal(400, &codes_only(body));
        assert!(text.starts_with("Entra refused a token with AADSTS700213: the identity has no"));
        assert!(!text.contains("s3cret") && !text.contains("Trace"), "{text}");

        let text = refusal(502, &codes_only(b"<html>s3cret</html>"));
        assert_eq!(text, "the request for an Entra token was refused with HTTP status 502");
    }
}
