//! An HTTP server on loopback that records what it receives.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use actix_web::http::{KeepAlive, StatusCode};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use parking_lot::Mutex;
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    /// The path and query, as sent.
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Received {
    /// Such as `GET /items?limit=5`.
    pub fn line(&self) -> String {
        format!("{} {}", self.method, self.target)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(found, _)| found == name).map(|(_, value)| value.as_str())
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }
}

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
    delay: Duration,
}

impl Reply {
    pub fn empty(status: u16) -> Self {
        Self { status, headers: Vec::new(), body: Vec::new(), delay: Duration::ZERO }
    }

    pub fn new(content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { body: body.into(), ..Self::empty(200) }.header("content-type", content_type)
    }

    pub fn json(body: Value) -> Self {
        Self::new("application/json", body.to_string())
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    pub fn after(self, delay: Duration) -> Self {
        Self { delay, ..self }
    }
}

type Answering = Box<dyn Fn(&Received) -> Reply + Send + Sync>;

struct State {
    received: Mutex<Vec<Received>>,
    answer: Mutex<Answering>,
}

/// It runs on threads of its own, so a test may block while Toolgate talks to it.
pub struct Upstream {
    /// Without a trailing slash.
    pub url: String,
    state: Arc<State>,
    system: actix_web::rt::System,
}

impl Upstream {
    /// Answers everything with `{"ok": true}`.
    pub fn start() -> Self {
        Self::answering(|_| Reply::json(json!({ "ok": true })))
    }

    pub fn answering(answer: impl Fn(&Received) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let state = Arc::new(State { received: Mutex::default(), answer: Mutex::new(Box::new(answer)) });
        let data = web::Data::from(state.clone());
        let (sender, started) = std::sync::mpsc::sync_channel(1);
        std::thread::spawn(move || {
            let runner = actix_web::rt::System::new();
            sender.send(actix_web::rt::System::current()).unwrap();
            let app = move || {
                App::new()
                    .app_data(data.clone())
                    .app_data(web::PayloadConfig::new(usize::MAX))
                    .default_service(web::to(handle))
            };
            runner.runtime().spawn(async {
                // It closes no idle connection, which Toolgate might be taking up at that moment.
                let server =
                    HttpServer::new(app).keep_alive(KeepAlive::Os).client_request_timeout(Duration::ZERO);
                server.workers(1).disable_signals().listen(listener).unwrap().run().await
            });
            runner.run().unwrap();
        });
        Self { url, state, system: started.recv().unwrap() }
    }

    /// Changes how it answers from now on.
    pub fn answer(&self, answer: impl Fn(&Received) -> Reply + Send + Sync + 'static) {
        *self.state.answer.lock() = Box::new(answer);
    }

    pub fn received(&self) -> Vec<Received> {
        self.state.received.lock().clone()
    }

    #[track_caller]
    pub fn last(&self) -> Received {
        self.state.received.lock().last().expect("the upstream has received a request").clone()
    }
}

impl Drop for Upstream {
    fn drop(&mut self) {
        self.system.stop();
    }
}

async fn handle(state: web::Data<State>, request: HttpRequest, body: web::Bytes) -> HttpResponse {
    let headers = request
        .headers()
        .iter()
        .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into()));
    let received = Received {
        method: request.method().to_string(),
        target: request.uri().to_string(),
        headers: headers.collect(),
        body: body.into(),
    };
    let reply = (state.answer.lock())(&received);
    state.received.lock().push(received);
    if !reply.delay.is_zero() {
        tokio::time::sleep(reply.delay).await;
    }
    let mut response = HttpResponse::build(StatusCode::from_u16(reply.status).unwrap());
    for header in reply.headers {
        response.append_header(header);
    }
    response.body(reply.body)
}
