//! Plain-text mail, through the SMTP server that the config file names.

use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::transport::smtp::authentication::Credentials;
use lettre::{Address, AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};
use schemars::JsonSchema;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::Notice;
use crate::store::Secret;

type Transport = AsyncSmtpTransport<Tokio1Executor>;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Smtp {
    host: String,
    /// The default follows `security`: 587, 465 or 25.
    port: Option<u16>,
    #[serde(default)]
    security: Security,
    username: Option<String>,
    password: Option<Secret>,
    #[serde(deserialize_with = "mailbox")]
    #[schemars(with = "String")]
    from: Mailbox,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Security {
    #[default]
    StartTls,
    Tls,
    None,
}

impl Smtp {
    /// `id` is the same in every attempt, so that a mail program can drop a duplicate.
    pub(super) async fn send(&self, id: &str, address: &str, notice: &Notice) -> anyhow::Result<()> {
        let message = Message::builder()
            .message_id(Some(format!("<{id}@{}>", self.from.email.domain())))
            .from(self.from.clone())
            .to(address.parse::<Address>()?.into())
            .subject(&notice.title.0)
            .header(ContentType::TEXT_PLAIN)
            .body(notice.text())?;
        self.transport()?.send(message).await?;
        Ok(())
    }

    fn transport(&self) -> anyhow::Result<Transport> {
        let mut builder = match self.security {
            Security::StartTls => Transport::starttls_relay(&self.host)?,
            Security::Tls => Transport::relay(&self.host)?,
            Security::None => Transport::builder_dangerous(&self.host),
        };
        if let Some(port) = self.port {
            builder = builder.port(port);
        }
        if let Some(username) = &self.username {
            let password = self.password.as_ref().map_or("", Secret::expose);
            builder = builder.credentials(Credentials::new(username.clone(), password.to_owned()));
        }
        Ok(builder.build())
    }
}

pub fn is_address(text: &str) -> bool {
    text.parse::<Address>().is_ok()
}

fn mailbox<'de, D: Deserializer<'de>>(input: D) -> Result<Mailbox, D::Error> {
    let advice = "Give an email address, such as \"Toolgate <toolgate@example.com>\".";
    String::deserialize(input)?.parse().map_err(|_| D::Error::custom(advice))
}
