//! What the plain MCP client needs for streams, and for messages other than requests.

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use super::{Answer, Mcp, eventually};

pub struct Stream {
    response: Response,
    unread: Vec<u8>,
}

impl Stream {
    pub async fn of(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), 200);
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        Self { response, unread: Vec::new() }
    }

    /// None once the server has ended the stream.
    pub async fn try_next(&mut self) -> Option<Value> {
        loop {
            while let Some(end) = memchr::memmem::find(&self.unread, b"\n\n") {
                let frame = String::from_utf8(self.unread.drain(..end + 2).collect()).unwrap();
                if !frame.starts_with(':') {
                    return Some(
                        serde_json::from_str(frame.strip_prefix("event: message\ndata: ").unwrap()).unwrap(),
                    );
                }
            }
            self.unread.extend(self.response.chunk().await.unwrap()?);
        }
    }

    pub async fn next(&mut self) -> Value {
        self.try_next().await.expect("the stream has another message")
    }
}

impl Mcp {
    /// A request with the headers of `post`, and another method.
    pub fn http(&self, method: Method) -> RequestBuilder {
        let (client, request) = self.post().build_split();
        let mut request = request.unwrap();
        *request.method_mut() = method;
        RequestBuilder::from_parts(client, request)
    }

    /// Sends a notification or a response.
    pub async fn send(&self, message: Value) {
        assert_eq!(Answer::of(self.post().body(message.to_string())).await.status, 202);
    }

    /// The error of a request that must have one.
    pub async fn error(&self, method: &str, params: Value) -> Value {
        let answer = Answer::of(self.request(method, params)).await;
        answer.body.get("error").unwrap_or_else(|| panic!("{}: {}", answer.status, answer.text)).clone()
    }

    /// A modern client's stream of notifications, after its acknowledgement.
    pub async fn listen(&self, wanted: Value) -> Stream {
        let mut stream =
            Stream::of(self.request("subscriptions/listen", json!({ "notifications": wanted }))).await;
        let acknowledgement = stream.next().await;
        assert_eq!(acknowledgement["method"], "notifications/subscriptions/acknowledged");
        assert_eq!(acknowledgement["params"]["notifications"], wanted);
        stream
    }

    /// Start-up does not wait long for a server's tools.
    pub async fn wait_for_tool(&self, name: &str) {
        let is_listed = async || self.tool_names().await.iter().any(|listed| listed == name).then_some(());
        eventually(&format!("{name} is listed"), is_listed).await;
    }
}
