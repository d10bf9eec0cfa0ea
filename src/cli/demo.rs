//! `toolgate demo`

use std::net::SocketAddr;

use crate::config::parse_listen;
use crate::demo::{self, DemoModel, ModelFlags, Welcome};
use crate::server::Server;
use crate::store::DataDir;

#[derive(clap::Args)]
pub(super) struct Demo {
    /// The address to listen on
    #[arg(long, value_name = "ADDR", value_parser = parse_listen, default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    #[command(flatten)]
    model: ModelFlags,
}

impl Demo {
    pub async fn run(self) -> anyhow::Result<()> {
        anyhow::ensure!(
            self.listen.ip().is_loopback(),
            "the demo listens on loopback only, such as 127.0.0.1:8080"
        );
        let folder = tempfile::TempDir::with_prefix("toolgate-demo-")?;
        let model = self.model.choose();
        let mut config = demo::start(model.as_ref())?;
        config.settings.listen = self.listen;
        let server =
            Server::start(DataDir::open(folder.path().join("data"))?, config.settings.clone(), Some(&config))
                .await?;
        let app = server.app.clone();
        let greet = async {
            print(app.site.url(), &DemoModel::news(model.as_ref()), demo::populate(&app).await?);
            std::future::pending().await
        };
        tokio::select! {
            stopped = server.run(None) => stopped,
            failed = greet => failed,
        }
    }
}

fn print(url: &str, model_news: &str, Welcome { member, admin, console_link, password_link }: Welcome) {
    let (member, admin) = (member.expose(), admin.expose());
    println!(
        r#"Toolgate is serving a sample expenses API as MCP tools. Nothing is kept after Ctrl-C.

  Console   {console_link}
  Endpoint  {url}/mcp
  Token     {member}

That link signs you in, and shows the sample calls that were just made.
To make your own, add the endpoint to Claude Code and ask "Which expenses are waiting for approval?"

  claude mcp add --transport http toolgate {url}/mcp --header "Authorization: Bearer {member}"

That token can run a workflow too. It is not finance's, so an access rule hides the tool that deletes expenses.
Card numbers come back masked, and a policy denies a meal over $500.
Each call is on record, in the console and in the API:

  curl {url}/api/activities --header "Authorization: Bearer {admin}"

An expense over 1,000 waits in the console's Inbox. Or approve it with the id in the call's answer:

  curl -X POST {url}/api/approvals/ID/approve --header "Authorization: Bearer {admin}"

{model_news}

To try signing in from a client, or the step-up on deleting, choose the admin's password:

  {password_link}
"#
    );
}
