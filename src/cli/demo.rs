//! `toolgate demo`

use std::net::SocketAddr;

use crate::config::parse_listen;
use crate::demo::{self, Tokens};
use crate::server::Server;
use crate::store::DataDir;

#[derive(clap::Args)]
pub(super) struct Demo {
    /// The address to listen on
    #[arg(long, value_name = "ADDR", value_parser = parse_listen, default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
}

impl Demo {
    pub async fn run(self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.listen.ip().is_loopback(),
            "the demo listens on loopback only, such as 127.0.0.1:8080"
        );
        let folder = tempfile::TempDir::with_prefix("toolgate-demo-")?;
        let mut config = demo::start()?;
        config.settings.listen = self.listen;
        let server =
            Server::start(DataDir::open(folder.path().join("data"))?, config.settings.clone(), Some(&config))
                .await?;
        let Tokens { member, admin, admin_link } = demo::add_people(&server.app).await?;
        let (url, member, admin) = (server.app.site.url(), member.expose(), admin.expose());
        println!(
            r#"Toolgate is serving a sample expenses API as MCP tools. Nothing is kept after Ctrl-C.

  Endpoint  {url}/mcp
  Token     {member}

Add it to Claude Code, then ask "Which expenses are waiting for approval?"

  claude mcp add --transport http toolgate {url}/mcp --header "Authorization: Bearer {member}"

That token is a member's, so an access rule hides the tool that deletes expenses.
Card numbers come back masked, and a policy denies a meal over $500.
An admin sees each call on record:

  curl {url}/api/activities --header "Authorization: Bearer {admin}"

An expense over 1,000 waits until the admin approves it. The answer to the call has its id:

  curl -X POST {url}/api/approvals/ID/approve --header "Authorization: Bearer {admin}"

To try the pages too (sign-in from a client, approvals, the step-up on deleting), choose the admin's password:

  {admin_link}
"#
        );
        server.run(None).await
    }
}
