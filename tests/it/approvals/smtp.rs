//! A mail server on loopback that keeps what it is sent.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use parking_lot::Mutex;

#[derive(Clone, Debug, Default)]
pub struct Mail {
    /// What the client said before the message.
    pub commands: Vec<String>,
    pub headers: Vec<String>,
    /// With the soft line breaks of quoted-printable undone.
    pub body: String,
}

pub struct MailServer {
    pub port: u16,
    received: Arc<Mutex<Vec<Mail>>>,
}

impl MailServer {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), received: Arc::default() };
        let received = server.received.clone();
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|client| _ = serve(&client, &received))
        });
        server
    }

    pub fn to(&self, address: &str) -> Vec<Mail> {
        let recipient = format!("RCPT TO:<{address}>");
        self.received.lock().iter().filter(|mail| mail.commands.contains(&recipient)).cloned().collect()
    }
}

fn serve(mut client: &TcpStream, received: &Mutex<Vec<Mail>>) -> std::io::Result<()> {
    let (mut lines, mut commands) = (BufReader::new(client).lines().map_while(Result::ok), Vec::new());
    client.write_all(b"220 tests\r\n")?;
    while let Some(command) = lines.next() {
        let reply = match command.get(..4) {
            Some("EHLO") => "250-tests\r\n250 AUTH PLAIN\r\n",
            Some("AUTH") => "235 welcome\r\n",
            Some("QUIT") => "221 bye\r\n",
            Some("DATA") => {
                client.write_all(b"354 go on\r\n")?;
                let headers = lines.by_ref().take_while(|line| !line.is_empty()).collect();
                let body: Vec<String> = lines.by_ref().take_while(|line| line != ".").collect();
                let body = body.join("\n").replace("=\n", "");
                received.lock().push(Mail { commands: commands.clone(), headers, body });
                "250 kept\r\n"
            }
            _ => "250 ok\r\n",
        };
        commands.push(command);
        client.write_all(reply.as_bytes())?;
    }
    Ok(())
}
