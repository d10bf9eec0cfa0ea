//! Turns an API's answer into a tool's result. Text is passed on as it came, never parsed.

use base64::prelude::{BASE64_STANDARD, Engine};
use encoding_rs::{Encoding, UTF_8};
use http::header::{CONTENT_TYPE, LOCATION};
use mime::Mime;
use serde_json::json;

use super::media;
use crate::activity::Outcome;
use crate::outbound::Response;
use crate::sources::{Failure, Link, Output};

/// What models can look at. Image content of any other type makes their providers refuse the conversation.
const VIEWABLE_IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

pub async fn read(link: &Link, response: Response) -> Result<Output, Failure> {
    let status = response.status();
    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
    let media_type: Option<Mime> = header(CONTENT_TYPE).and_then(|text| text.parse().ok());
    let location = header(LOCATION).map(|location| format!("\nLocation: {location}"));
    let body = link.read_body(response).await?;
    if !status.is_success() {
        return Err(link.refusal(status, &decode(&body, media_type.as_ref())));
    }
    Ok(match media_type {
        _ if body.is_empty() => Output::Text(format!("{status}{}", location.unwrap_or_default())),
        Some(media_type)
            if media::is_text(&media_type)
                || media_type.get_param(mime::CHARSET).is_some() && str::from_utf8(&body).is_ok() =>
        {
            Output::Text(decode(&body, Some(&media_type)))
        }
        Some(media_type) => binary(&body, media_type.essence_str()),
        None => {
            String::from_utf8(body).map_or_else(|error| binary(error.as_bytes(), media::BYTES), Output::Text)
        }
    })
}

fn decode(body: &[u8], media_type: Option<&Mime>) -> String {
    let charset = media_type.and_then(|media_type| media_type.get_param(mime::CHARSET));
    let encoding = charset.and_then(|charset| Encoding::for_label(charset.as_str().as_bytes()));
    encoding.unwrap_or(UTF_8).decode(body).0.into_owned()
}

fn binary(body: &[u8], media_type: &str) -> Output {
    let data = BASE64_STANDARD.encode(body);
    let content = if VIEWABLE_IMAGES.contains(&media_type) {
        json!({ "type": "image", "mimeType": media_type, "data": data })
    } else {
        json!({ "type": "resource", "resource": { "uri": "toolgate://reply", "mimeType": media_type, "blob": data } })
    };
    Output::Result { json: format!(r#"{{"content":[{content}]}}"#), outcome: Outcome::Ok }
}
