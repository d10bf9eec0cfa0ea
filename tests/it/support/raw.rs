//! A server on loopback that hands each connection to a test, for what no well-behaved server would do.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use parking_lot::Mutex;

/// It serves one request without a body on each connection, until the tests end.
pub struct RawServer {
    pub url: String,
    heads: Arc<Mutex<Vec<String>>>,
}

impl RawServer {
    /// `serve` is given the request's head, and runs on a thread of its own.
    pub fn start(serve: impl Fn(&str, TcpStream) -> std::io::Result<()> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}", listener.local_addr().unwrap()), heads: Arc::default() };
        let (serve, heads) = (Arc::new(serve), server.heads.clone());
        std::thread::spawn(move || {
            for connection in listener.incoming().map_while(Result::ok) {
                let (serve, heads) = (serve.clone(), heads.clone());
                std::thread::spawn(move || {
                    let lines = BufReader::new(&connection).lines().map_while(Result::ok);
                    let head = lines.take_while(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
                    heads.lock().push(head.clone());
                    serve(&head, connection).ok();
                });
            }
        });
        server
    }

    pub fn heads(&self) -> Vec<String> {
        self.heads.lock().clone()
    }

    /// Starts a JSON reply that lasts until the connection closes. `headers` are whole lines.
    pub fn begin_reply(connection: &mut TcpStream, headers: &str) -> std::io::Result<()> {
        write!(
            connection,
            "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: application/json\r\n{headers}\r\n"
        )
    }
}
