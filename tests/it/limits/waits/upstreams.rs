//! Servers that do not answer.

use super::*;

#[tokio::main(flavor = "current_thread")]
pub async fn a_call_gives_up_on_connecting() {
    // A connection is made only when its handshake is over.
    let (_listener, port) = mute();
    let toolgate = api_at(&format!("https://127.0.0.1:{port}"), OPEN).start().await;

    lasts("Connecting", result(get(&toolgate.member()))).await.failure("upstream_error");
}

#[tokio::main(flavor = "current_thread")]
pub async fn a_download_and_a_command_give_up() {
    let (server, setup) = (hanging(), Setup::new(""));
    let complaint = async |args: &[&str]| {
        let mut command = tokio::process::Command::from(setup.command(args));
        let output = command.kill_on_drop(true).output().await.unwrap();
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    let (download, answer) = ("Downloading one", "An answer to a command such as `toolgate run`");
    let (inspect, run) =
        (["inspect", &server.url], ["run", "report", "--url", &server.url, "--token", "any"]);

    let (of_inspect, of_run) = tokio::join!(
        lasts(download, complaint(&inspect)),
        lasting(answer, figures(answer)[1], complaint(&run))
    );

    assert_names(&of_inspect, download);
    assert!(of_run.contains("no answer from"), "{of_run}");
}
