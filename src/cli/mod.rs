//! Flags and commands.

mod activities;
mod check;
mod client;
mod demo;
mod inspect;
mod recover;
mod run;
mod runs;
mod serve;
mod storage;
mod token;
mod user;

use std::io::{ErrorKind, IsTerminal};
use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::EnvFilter;

/// Turns REST, GraphQL and MCP APIs into governed MCP tools.
#[derive(Parser)]
#[command(name = "toolgate", version)]
enum Command {
    /// Run the server
    Serve(serve::Serve),
    /// Serve a ready-made setup with a sample API, on throwaway data
    Demo(demo::Demo),
    /// Print a new token, creating the user, tenant and roles if need be
    Token(token::Token),
    /// Print a link at which a user sets a new password, enabling them if need be
    Recover(recover::Recover),
    /// Show the tools that an OpenAPI or GraphQL description yields
    Inspect(inspect::Inspect),
    /// Run a workflow on a server, and print its output
    Run(run::StartRun),
    /// List, show or cancel the runs on a server
    Runs(runs::Runs),
    /// Print Activities as JSON Lines, oldest first
    Activities(activities::ListActivities),
    /// Validate a config file without serving
    Check(check::Check),
    /// Run scripts for the server with this process id
    #[command(name = crate::scripts::child::COMMAND, hide = true)]
    RunScripts { parent: u32 },
}

pub fn run() -> ExitCode {
    let command = Command::parse();
    if let Command::RunScripts { parent } = command {
        return crate::scripts::child::run(parent).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    start_logging(if matches!(command, Command::Serve(_)) { "warn,toolgate=info" } else { "warn" });
    let result = actix_web::rt::System::new().block_on(async {
        match command {
            Command::Serve(command) => command.run().await,
            Command::Demo(command) => command.run().await,
            Command::Token(command) => command.run().await,
            Command::Recover(command) => command.run().await,
            Command::Inspect(command) => command.run().await,
            Command::Run(command) => command.run().await,
            Command::Runs(command) => command.run().await,
            Command::Activities(command) => command.run().await,
            Command::Check(command) => command.run().await,
            Command::RunScripts { .. } => unreachable!("it needs no runtime, and has run above"),
        }
    });
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever reads our output, such as `head`, has had enough.
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|io| io.kind() == ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Someone else's text must not drive the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn start_logging(default: &str) {
    tracing_subscriber::fmt()
        .with_env_filter(EnvFilter::try_from_env("TOOLGATE_LOG").unwrap_or_else(|_| default.into()))
        .with_writer(std::io::stderr)
        .with_ansi(std::io::stderr().is_terminal())
        .with_target(false)
        .init();
}
