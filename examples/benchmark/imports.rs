//! The time that imports take through the REST API, and that hostile descriptions take to be refused.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, ensure};
use serde_json::{Value, json};

use crate::load::Exchange;
use crate::report::{heading, median, row};
use crate::servers::{Server, Setup};
use crate::{Bench, fixtures};

const IMPORTS: &str = "Imports";
const REFUSALS: &str = "Refusals";

pub async fn run(bench: &Bench) -> anyhow::Result<()> {
    if bench.wants(IMPORTS) {
        imports(bench).await?;
    }
    if bench.wants(REFUSALS) {
        refusals(bench)?;
    }
    Ok(())
}

/// From sending the description to the tools being stored and served.
async fn imports(bench: &Bench) -> anyhow::Result<()> {
    let mut descriptions: Vec<(String, String)> = [100, 1000, 10_000]
        .map(|tools| ("Generated".into(), fixtures::description(tools).to_string()))
        .into();
    for file in &bench.options.imports {
        descriptions.push((
            file.file_name().unwrap_or_default().display().to_string(),
            std::fs::read_to_string(file)?,
        ));
    }
    let toolgate = Server::toolgate(bench, &Setup { tools: 10, ..Setup::named("Toolgate") }).await?;
    let headers = toolgate.admin_header(bench)?;
    let post = async |path: &str, body: &str| -> anyhow::Result<Value> {
        let (status, reply) =
            Exchange::http(&format!("POST {path}"), &headers, body).send_once(toolgate.address).await?;
        ensure!(status < 300, "POST {path} answered {status}: {reply}");
        Ok(serde_json::from_str(&reply)?)
    };
    heading(IMPORTS, &["Description", "MB", "Tools", "ms", "µs per tool"]);
    for (index, (name, text)) in descriptions.iter().enumerate() {
        let kind =
            if name.ends_with(".graphql") || name.contains("introspection") { "graphql" } else { "openapi" };
        let (upload, mut times, mut tools) = (json!({ "specText": text }).to_string(), Vec::new(), 0);
        for round in 0..bench.options.rounds {
            // A tenant of its own, so that each import is a first one.
            let tenant = format!("import-{index}-{round}");
            let resource = json!({ "name": "api", "tenant": tenant, "kind": kind, "auth": "none", "baseUrl": format!("http://{}", bench.upstream) });
            let resource = format!(
                "/api/resources/{}",
                post("/api/resources", &resource.to_string()).await?["id"].as_str().context("no id")?
            );
            let started = Instant::now();
            tools = post(&format!("{resource}/import-tools"), &upload).await?["added"]
                .as_array()
                .context("no report")?
                .len();
            times.push(started.elapsed().as_secs_f64() * 1e3);
            Exchange::http(&format!("DELETE {resource}"), &headers, "").send_once(toolgate.address).await?;
        }
        let (megabytes, millis) = (text.len() as f64 / 1e6, median(times));
        row(&[
            name.clone(),
            format!("{megabytes:.2}"),
            tools.to_string(),
            format!("{millis:.0}"),
            format!("{:.0}", millis * 1e3 / tools as f64),
        ]);
    }
    Ok(())
}

fn refusals(bench: &Bench) -> anyhow::Result<()> {
    let level =
        |depth: usize| format!("a{depth}: &a{depth} [{}]\n", vec![format!("*a{}", depth - 1); 10].join(", "));
    let nested = format!("{}{}", "[".repeat(10_000), "]".repeat(10_000));
    let hostile = [
        ("A 100 MB file", format!(r#"{{"openapi": "3.1.0", "x": "{}"}}"#, "x".repeat(100_000_000))),
        (
            "A YAML alias bomb",
            format!("openapi: 3.1.0\na0: &a0 [x]\n{}", (1..=12).map(level).collect::<String>()),
        ),
        ("JSON nested 10,000 deep", format!(r#"{{"openapi": "3.1.0", "x": {nested}}}"#)),
        ("YAML nested 10,000 deep", format!("openapi: 3.1.0\nx: {nested}\n")),
    ];
    let folder = tempfile::TempDir::new()?;
    heading(REFUSALS, &["`toolgate inspect` of", "ms", "Message"]);
    for (name, text) in hostile {
        std::fs::write(folder.path().join("description"), text)?;
        let started = Instant::now();
        let output = Command::new(&bench.executable)
            .args(["inspect", "description"])
            .current_dir(folder.path())
            .output()?;
        let millis = started.elapsed().as_millis();
        ensure!(output.status.code() == Some(1), "{name} was not refused: {}", output.status);
        let message =
            String::from_utf8_lossy(&output.stderr).replace(&format!("{}/", folder.path().display()), "");
        row(&[name.into(), millis.to_string(), message.trim().into()]);
    }
    Ok(())
}
