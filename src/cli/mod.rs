//! Flags and commands.

mod activities;
mod backup;
mod check;
mod client;
mod demo;
mod export;
mod inspect;
mod logging;
mod recover;
mod run;
mod runs;
mod sample_api;
mod serve;
mod storage;
mod token;
mod user;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::logging::LogFormat;

/// Turns REST, GraphQL and MCP APIs into governed MCP tools.
#[derive(Parser)]
#[command(name = "toolgate", version)]
enum Command {
    /// Run the server
    Serve(serve::Serve),
    /// Serve a ready-made setup with a sample API, on throwaway data
    Demo(demo::Demo),
    /// Serve the demo's sample API by itself, to try a config on
    SampleApi(sample_api::SampleApi),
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
    /// Print the catalog as a config file, with variables in place of its secrets
    Export(export::Export),
    /// Write everything that is stored to one file; the server may be running
    Backup(backup::Backup),
    /// Verify a backup, and put it in place of what is stored
    Restore(backup::Restore),
    /// Print the config file's JSON Schema, for editors
    Schema,
    /// Print the script that completes commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Run scripts for the server with this process id
    #[command(name = crate::scripts::child::COMMAND, hide = true)]
    RunScripts { parent: u32 },
}

pub fn run() -> ExitCode {
    let command = Command::parse();
    if let Command::RunScripts { parent } = command {
        return crate::scripts::child::run(parent).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let (level, format) = match &command {
        Command::Serve(serve) => ("warn,toolgate=info", serve.log_format),
        _ => ("warn", LogFormat::Text),
    };
    logging::start(level, format);
    let result = actix_web::rt::System::new().block_on(async {
        match command {
            Command::Serve(command) => command.run().await,
            Command::Demo(command) => command.run().await,
            Command::SampleApi(command) => command.run().await,
            Command::Token(command) => command.run().await,
            Command::Recover(command) => command.run().await,
            Command::Inspect(command) => command.run().await,
            Command::Run(command) => command.run().await,
            Command::Runs(command) => command.run().await,
            Command::Activities(command) => command.run().await,
            Command::Check(command) => command.run().await,
            Command::Export(command) => command.run().await,
            Command::Backup(command) => command.run().await,
            Command::Restore(command) => command.run().await,
            Command::Schema => {
                Ok(writeln!(std::io::stdout(), "{:#}", crate::config::json_schema().as_value())?)
            }
            Command::Completions { shell } => print_completions(shell),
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
            match format {
                LogFormat::Text => eprintln!("error: {error:#}"),
                LogFormat::Json => tracing::error!("{error:#}"),
            }
            ExitCode::FAILURE
        }
    }
}

/// Someone else's text must not drive the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "toolgate", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
